"""The parts of identity resolution that are in Python: normalising, connected components, guards and overrides."""
