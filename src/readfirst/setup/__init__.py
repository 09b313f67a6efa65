"""Getting the hook into the client's settings, and proving that it works there."""
