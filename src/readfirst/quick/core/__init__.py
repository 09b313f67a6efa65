"""The rule, its events and what has been seen. No disk, no client."""
