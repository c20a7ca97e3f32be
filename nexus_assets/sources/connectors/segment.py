"""Turn Segment's identify, track, page, screen, group and alias calls into source rows."""

from collections.abc import Mapping, Sequence

from duckdb import DuckDBPyConnection

from nexus_assets.config.sources import Source
from nexus_assets.quoting import literals
from nexus_assets.sources.connectors.rows import select, select_memberships, select_rejections
from nexus_assets.sources.connectors.segment_calls import stage_calls
from nexus_assets.sources.formats.batches import File
from nexus_assets.sources.mapping.values import text_sql
from nexus_assets.sources.scratch import new_table
from nexus_assets.sources.shapes import select_row_counts

_UUID = "'[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}'"

# What JavaScript makes of a missing value when it turns one into text.
_MISSING = ("undefined", "null", "NaN", "[object Object]")

# Identifier types, and the staged columns that hold them.
_PERSON = (
    ("user_id", "user_id"),
    ("anonymous_id", "anonymous_id"),
    ("email", "email"),
    ("phone", "phone"),
    ("user_id", "previous_user_id"),
    ("anonymous_id", "previous_anonymous_id"),
    ("email", "previous_email"),
)
_GROUP = (("group_id", "group_id"), ("domain", "domain"))


def read_calls(db: DuckDBPyConnection, source: Source, files: Sequence[File]) -> dict[str, str]:
    """Stage the calls in these files, and give a SELECT for each shape."""
    table = stage_calls(db, source, files)
    _tell_previous_ids_apart(db, table)
    calls = f"(select * from {table} where reason is null)"
    person = {"entity_type": "'person'", "edge_id": _edge_id(_PERSON)}
    group = {"entity_type": "'group'", "edge_id": _edge_id(_GROUP)}
    traits = new_table(db, _flat_traits(calls, person["edge_id"], group["edge_id"]))
    in_group = f"(select * from {calls} where group_id is not null)"
    return {
        "events": select(
            "events",
            calls,
            **_same("event_name", "event_type", "event_description", "properties"),
            value="amount",
        ),
        "entity_identifiers": " union all ".join(
            [
                *_identifiers(calls, person, "user", _PERSON),
                *_identifiers(in_group, group, "organization", _GROUP),
            ]
        ),
        "entity_traits": select(
            "entity_traits", traits, **_same("entity_type", "edge_id", "trait_name", "trait_value")
        ),
        "relationship_declarations": select_memberships(
            f"{calls} where event_type = 'group' and coalesce(user_id, anonymous_id) is not null",
            person,
            group,
        ),
        "touchpoints": select(
            "touchpoints",
            f"""{calls} where event_type in ('page', 'screen', 'track')
                and coalesce(utm_source, utm_medium, utm_campaign, click_id) is not null""",
            **_same("utm_source", "utm_medium", "utm_campaign", "click_id"),
            channel="lower(utm_medium)",
        ),
        "rejections": select_rejections(table),
        "row_counts": select_row_counts(table),
    }


def _same(*columns: str) -> dict[str, str]:
    return {column: column for column in columns}


def _edge_id(identifiers: tuple[tuple[str, str], ...]) -> str:
    """Calls with the same identifiers make the same record, in whichever file they lie."""
    return "concat(" + ", chr(31), ".join(column for _, column in identifiers) + ")"


def _identifiers(
    calls: str, entity: Mapping[str, str], role: str, identifiers: tuple[tuple[str, str], ...]
) -> list[str]:
    return [
        select(
            "entity_identifiers",
            f"{calls} where {column} is not null",
            **entity,
            identifier_type=f"'{identifier_type}'",
            identifier_value=column,
            role=f"'{role}'",
            is_guess="is_user_guessed" if column == "previous_user_id" else "null",
        )
        for identifier_type, column in identifiers
    ]


def _tell_previous_ids_apart(db: DuckDBPyConnection, table: str) -> None:
    """Decide whether each alias's `previousId` is a user id, an anonymous id or an email.

    Only the call's own file is evidence, so the answer is the same whichever files are read together. With none, it
    is also guessed to be a user id, and `sql/core/dated/wrong_guesses.sql` checks the guess against all files.
    """
    same_file = f"select 1 from {table} where input_key = aliased.input_key"
    db.execute(f"""
        with aliased as (
            select
                input_key,
                previous_id,
                count(distinct user_id) > 1 as is_shared,
                previous_id like '_%@_%._%' as is_email,
                previous_id similar to {_UUID} and min(user_id) not similar to {_UUID} as looks_generated
            from {table}
            where previous_id is not null and user_id is not null
            group by input_key, previous_id
        ),
        evidence as (
            select
                *,
                exists ({same_file} and user_id = aliased.previous_id) as is_user,
                exists ({same_file} and anonymous_id = aliased.previous_id) as is_anonymous
            from aliased
        )
        update {table} as calls set
            previous_user_id = case
                when is_user or not (is_anonymous or is_shared or looks_generated) then calls.previous_id
            end,
            is_user_guessed = not is_user,
            previous_anonymous_id = case when is_anonymous or not (is_user or is_email) then calls.previous_id end,
            previous_email = case when is_email then calls.previous_id end
        from evidence
        where calls.input_key = evidence.input_key and calls.previous_id = evidence.previous_id
    """)


def _flat_traits(calls: str, person_edge_id: str, group_edge_id: str) -> str:
    """One row per call and trait. Nested traits are named with dots, a list stays JSON, and a null clears the trait."""
    return f"""
        with recursive given as (
            select input_key, event_id, occurred_at, 'person' as entity_type, {person_edge_id} as edge_id,
                person_traits as traits
            from {calls} where person_traits is not null and coalesce(user_id, anonymous_id) is not null
            union all
            select input_key, event_id, occurred_at, 'person', {person_edge_id}, overriding_traits
            from {calls} where contains(overriding_traits, 'null') and coalesce(user_id, anonymous_id) is not null
            union all
            select input_key, event_id, occurred_at, 'group', {group_edge_id}, group_traits
            from {calls} where group_traits is not null
        ),
        nodes as (
            select distinct traits, null::varchar as trait_name, traits as node from given
            union all
            select traits, concat_ws('.', trait_name, unnest(json_keys(node))), unnest(node -> '$.*')
            from nodes where starts_with(node, '{{')
        ),
        leaves as (
            select traits, trait_name, node ->> '$' as trait_value, node is null or json_type(node) = 'NULL' as is_null
            from nodes where starts_with(node, '{{') is not true
            union all
            -- Segment fills in the name when it is given only the parts, which it takes in either spelling.
            select traits, 'name',
                nullif(coalesce(traits ->> 'firstName', traits ->> 'first_name'), '')
                || ' ' || nullif(coalesce(traits ->> 'lastName', traits ->> 'last_name'), ''),
                false
            from nodes where trait_name is null and (traits ->> 'name') is null
        )
        select given.* exclude (traits), trait_name, {text_sql("leaves.trait_value")} as trait_value
        from given inner join leaves using (traits)
        where trait_name <> '' and (is_null or {text_sql("leaves.trait_value")} not in ({literals(_MISSING)}))
    """
