"""Maps under a kernel over all rows."""
