"""What learning leaves in Settings. Plain kNN needs none of it."""
