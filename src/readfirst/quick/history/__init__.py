"""Recording the history: keep files before a call, and log what it changed."""
