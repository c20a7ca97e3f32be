"""Connections to the databases and object stores that sources read and destinations write."""
