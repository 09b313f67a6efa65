"""The history of turns, calls and versions: judging losses, and showing and undoing changes."""
