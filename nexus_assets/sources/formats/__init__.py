"""Open an input as a relation, whatever its format."""
