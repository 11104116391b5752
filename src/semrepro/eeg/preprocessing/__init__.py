"""From recordings to clean trials."""
