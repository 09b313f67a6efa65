"""Noticing that a call has touched memory."""
