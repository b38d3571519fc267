"""Examples: documents with a text beside them, written as data."""
