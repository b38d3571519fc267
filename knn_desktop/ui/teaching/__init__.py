"""Generating points, adding noise, comparing and presenting, and the lessons that use them."""
