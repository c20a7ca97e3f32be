"""Run dbt, only ever as a subprocess."""
