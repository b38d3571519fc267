"""The dialogs. None blocks: each answers through a callback or a signal."""
