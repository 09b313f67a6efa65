"""Comparing two texts: words, copies, differences and conflicts. Nothing here reads a file."""
