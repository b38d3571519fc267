"""The Evaluation and Learn tabs."""
