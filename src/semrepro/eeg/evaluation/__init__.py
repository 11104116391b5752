"""Splitting by participant, choosing settings, testing, scoring and the evidence for the claims."""
