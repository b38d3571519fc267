"""The tabs under the canvas."""
