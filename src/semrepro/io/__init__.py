"""Users' tables, result tables and atomic writes."""
