"""Scenes, which describe a picture, and their export. No Qt."""
