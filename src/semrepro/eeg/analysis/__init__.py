"""The analyses beside decoding across participants: ERPs, time courses, patterns, single participants and power."""
