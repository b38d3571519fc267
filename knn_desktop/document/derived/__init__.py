"""What is worked out from a Project in background jobs. Nothing here changes the Document."""
