"""Tables in and out. No Qt."""
