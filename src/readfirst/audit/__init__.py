"""Replays transcripts through the events and the rule of the guard."""
