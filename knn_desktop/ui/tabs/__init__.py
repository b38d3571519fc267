"""The tabs that open beside or under the canvas."""
