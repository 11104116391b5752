"""Finding and reading recordings, their channels and their events."""
