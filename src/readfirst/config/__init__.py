"""Parsing `readfirst.toml`, and matching its globs."""
