"""Backups: keep what a call may destroy, and notice when it does."""
