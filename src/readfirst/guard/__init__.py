"""The guard: a fast path that records or passes, and a careful path for the rest."""
