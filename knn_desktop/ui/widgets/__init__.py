"""Small widgets, painters and table classes that the rest of the window shares."""
