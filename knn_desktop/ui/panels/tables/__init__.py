"""The table and what comes straight from it: its bar, its preview and four of the tabs."""
