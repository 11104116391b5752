"""The typed config: its base model and its loader."""
