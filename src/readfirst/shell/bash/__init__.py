"""Bash: its syntax tree, its expansions and its own commands."""
