"""How far to trust an answer or a row: intervals, remoteness and surprise."""
