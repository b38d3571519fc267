"""The canvas: draws a Scene, and turns the pointer into edits."""
