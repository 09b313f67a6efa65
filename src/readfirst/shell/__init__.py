"""What a shell command shows and what it overwrites. No part of a command is ever run."""
