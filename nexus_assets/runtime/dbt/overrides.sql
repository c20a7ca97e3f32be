{#- These join the project's own macros, since dbt lets no package override them. -#}

{#- Every model is `main.<its name>`, where Nexus and the other models look for it. -#}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {{ 'dbt_test_failures' if node.resource_type == 'test' else 'main' }}
{%- endmacro %}

{% macro generate_alias_name(custom_alias_name=none, node=none) -%}
    {{ node.name | lower }}{% if node.version %}_v{{ node.version | replace('.', '_') }}{% endif %}
{%- endmacro %}

{#- A view over files would change under the results, and fail for a reader in another folder. -#}
{% materialization view, adapter='duckdb' %}
    {{ return(dbt.materialization_table_duckdb()) }}
{% endmaterialization %}

{% macro create_nexus_id(type, cols) -%}
    {{ nexus.create_nexus_id(type, cols) }}
{%- endmacro %}
