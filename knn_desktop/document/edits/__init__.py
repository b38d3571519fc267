"""What the user can do to a Document. Each function makes one undo step of primitive edits."""
