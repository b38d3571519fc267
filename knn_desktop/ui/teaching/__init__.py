"""Generating, spoiling, comparing, presenting, and the examples that use them."""
