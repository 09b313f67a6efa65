"""One quick scan of a command, and what its output showed."""
