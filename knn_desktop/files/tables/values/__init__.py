"""What cells mean: numbers, dates, labels and gaps, and so each column's kind and role."""
