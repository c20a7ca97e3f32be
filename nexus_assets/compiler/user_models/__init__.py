"""A project's own SQL and Python models."""
