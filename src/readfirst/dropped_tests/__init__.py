"""Which tests a change drops: those that it removes, and those that no longer run."""
