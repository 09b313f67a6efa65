"""The disk, git, the state folder and a call's deadline."""
