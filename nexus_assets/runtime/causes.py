"""Trace a change in some entities back to the files and settings behind it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from nexus_assets.quoting import literals
from nexus_assets.runtime.comparison import Comparison

_ROWS_THAT_NAME = (
    ("work.identifier_rows", "identifier_key"),
    ("work.trait_rows", "identifier_key"),
    ("work.declaration_rows", "a_identifier_key"),
    ("work.declaration_rows", "b_identifier_key"),
)


def files_behind(comparison: Comparison, entity_ids: Collection[str]) -> dict[str, set[str]]:
    """By id, the files that have changed and that name the entity, or did, or replace a snapshot that did."""
    found: dict[str, set[str]] = defaultdict(set)
    changed = {each.path for each in comparison.files}
    if not (changed and entity_ids):
        return found
    snapshots: dict[str, set[str]] = defaultdict(set)
    for each in comparison.after.inputs.values():
        if each.snapshot_at and each.path in changed:
            snapshots[each.feed].add(each.path)
    select = _select_mentions(entity_ids)
    for baseline, rows in ((comparison.before, comparison.published_rows), (comparison.after, comparison.engine.rows)):
        for entity_id, key in rows(select):
            if naming := baseline.inputs.get(key):
                found[entity_id] |= (changed & {naming.path}) | snapshots[naming.feed]
    return found


def causes_of(comparison: Comparison, files: Iterable[set[str]]) -> list[str]:
    """For some entities, given as their `files_behind`: the settings, then the files that name the most of them."""
    counts = Counter(path for each in files for path in each)
    return [*comparison.causes, *sorted(counts, key=lambda path: (-counts[path], path))]


def _select_mentions(entity_ids: Collection[str]) -> str:
    mentions = " union ".join(
        f"select members.entity_id, named.input_key from {table} as named "
        f"inner join members on named.{column} = members.identifier_key"
        for table, column in _ROWS_THAT_NAME
    )
    is_chosen = f"entity_id in ({literals(sorted(entity_ids))})"
    return f"""
        with ids as (
            select entity_id, entity_id as live_id from work.live_entities where {is_chosen}
            union all
            select entity_id, successor_id from work.retired_ids where {is_chosen}
        ),
        members as (
            select ids.entity_id, identifier_key
            from ids
            inner join work.live_entities on ids.live_id = live_entities.entity_id
            inner join work.identifier_entities using (entity_key)
        )
        {mentions}"""
