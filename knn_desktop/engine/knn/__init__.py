"""kNN as the textbook has it. Start at `predict.py`."""
