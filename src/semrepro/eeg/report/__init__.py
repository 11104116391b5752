"""The EEG study's part of the report, drawn from stored tables."""
