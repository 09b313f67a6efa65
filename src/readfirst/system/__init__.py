"""The terminal, people's encodings, whole-file writes and the log of activity."""
