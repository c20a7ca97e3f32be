"""Turn a relation's columns into rows of the fixed shapes."""
