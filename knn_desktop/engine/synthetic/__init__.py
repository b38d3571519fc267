"""Tables and noise that are made to order."""
