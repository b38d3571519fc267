"""The open document, its edits and its background jobs. No widgets."""
