"""How good a model is, on rows that took no part in their own prediction."""
