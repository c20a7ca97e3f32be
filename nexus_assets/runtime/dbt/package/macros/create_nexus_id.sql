{#- A prefix for the kind of thing, then an MD5 of the columns: the id that dbt-nexus gives for these kinds. -#}
{% macro create_nexus_id(type, cols) -%}
    {%- set prefixes = {
        'computed_trait': 'ct',
        'entity_identifier': 'ent_idfr',
        'entity_trait': 'ent_tr',
        'event': 'evt',
        'relationship': 'rel',
        'relationship_declaration': 'rel_decl',
        'state': 'st',
        'touchpoint': 'tch',
    } -%}
    ('{{ prefixes.get(type, nexus.entity_id_prefixes().get(type, type)) | replace("'", "''") }}_' || md5(concat_ws('-'
    {%- for column in ([cols] if cols is string else cols) -%}
        , coalesce(cast({{ column }} as varchar), '_dbt_utils_surrogate_key_null_')
    {%- endfor -%}
    )))
{%- endmacro %}
