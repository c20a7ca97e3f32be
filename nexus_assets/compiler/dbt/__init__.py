"""A dbt project's models as part of the graph."""
