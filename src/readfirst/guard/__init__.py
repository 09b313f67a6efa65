"""The guard's careful side: the checks, the catch-up from the transcript, and the answer."""
