"""Tables: columns, labels, queries and samples."""
