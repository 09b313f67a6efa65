"""Existing memory: where it is, and how its files become notes."""
