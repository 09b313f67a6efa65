"""Everything readfirst knows about the formats and folders of Claude Code."""
