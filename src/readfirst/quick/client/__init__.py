"""Claude Code's payloads and tools, and what a call shows and writes."""
