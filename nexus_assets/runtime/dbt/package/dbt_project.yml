# Nexus adds a model here for each table that ref() may name. dbt never runs those: Nexus builds the tables.
name: nexus
config-version: 2
