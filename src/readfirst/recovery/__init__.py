"""Getting files back: from the backups, the client's checkpoints and transcripts."""
