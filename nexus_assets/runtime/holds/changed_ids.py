"""`hold_when.ids_changed`: many of a type's known entities are merged, split or retired."""

from collections.abc import Iterator

from nexus_assets.quoting import literal
from nexus_assets.runtime.causes import causes_of, files_behind
from nexus_assets.runtime.changes import Hold, listed
from nexus_assets.runtime.comparison import Comparison
from nexus_assets.runtime.holds.limits import FEWEST, is_past

_VERBS = {"merge": "merged into another", "split": "split", "retirement": "retired"}
_IDS_TRACED = 200

# Anonymous visitors merge all the time, and nobody keeps their ids.
_KNOWN_MEMBERS = """
    work.identifier_entities
    semi join (select identifier_key from work.identifiers where strength != 'weak') using (identifier_key)"""


def changed_ids(comparison: Comparison, limit: float) -> Iterator[Hold]:
    """The published results say which entities were known, since the change may be to an identifier's strength."""
    moved = comparison.engine.fetch(f"""
        select coalesce(previous_entity_id, entity_id) as entity_id, min(cast(action as varchar)) as action
        from work.id_changes
        where run_id = {comparison.run_id} and action != 'birth'
        group by 1""")
    if comparison.published is None or len(moved) < FEWEST:
        return
    comparison.published.register("moved_ids", moved)
    by_type = comparison.published_rows(f"""
        with moved as (select * from work.live_entities inner join moved_ids using (entity_id))
        select entity_type, histogram(action), min(entity_id, {_IDS_TRACED})
        from moved
        where entity_key in (select entity_key from {_KNOWN_MEMBERS} semi join moved using (entity_key))
        group by entity_type
        having count(*) >= {FEWEST}
        order by entity_type""")
    comparison.published.unregister("moved_ids")
    for name, actions, some_ids in by_type:
        [(total,)] = comparison.published_rows(f"""
            select count(*) from work.live_entities
            where entity_type = {literal(name)} and entity_key in (select entity_key from {_KNOWN_MEMBERS})""")
        if is_past(limit, count := sum(actions.values()), total):
            what = ", ".join(f"{actions[action]:,} {verb}" for action, verb in _VERBS.items() if action in actions)
            causes = listed(causes_of(comparison, files_behind(comparison, some_ids).values()))
            message = f"{count:,} of {total:,} {name} ids change: {what}.{causes and f' Behind it: {causes}.'}"
            yield Hold("ids_changed", name, count, total, message + _rename_advice(comparison, name))


def _rename_advice(comparison: Comparison, entity_type: str) -> str:
    """If one identifier type goes as another comes, it has most likely been renamed."""
    select = f"""
        select distinct identifier_type from work.identifiers semi join work.identifier_entities using (identifier_key)
        where entity_type = {literal(entity_type)}"""
    old, new = ({name for (name,) in rows(select)} for rows in (comparison.published_rows, comparison.engine.rows))
    if not len(old - new) == len(new - old) == 1:
        return ""
    [gone], [come] = old - new, new - old
    return f" If {gone} is now called {come}, `identifiers: {{{come}: {{renamed_from: {gone}}}}}` keeps the ids."
