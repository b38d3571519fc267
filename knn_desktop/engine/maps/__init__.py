"""One prediction per pixel."""
