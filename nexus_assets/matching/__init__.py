"""Matching: finding the entities that are one, although they share no identifier."""
