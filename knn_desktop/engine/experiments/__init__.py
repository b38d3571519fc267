"""Small studies of a model, which show why kNN behaves as it does."""
