"""The sidebars and bars around the canvas."""
