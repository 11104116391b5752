"""The dementia study's part of the report."""
