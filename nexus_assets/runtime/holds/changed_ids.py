"""`hold_when.ids_changed`: many of a type's known entities are merged, split or retired."""

from collections.abc import Iterator

from nexus_assets.prose import listed
from nexus_assets.quoting import literal
from nexus_assets.runtime.causes import causes_of, files_behind
from nexus_assets.runtime.changes import Hold
from nexus_assets.runtime.comparison import Comparison
from nexus_assets.runtime.holds.limits import FEWEST, is_past

_VERBS = {"merge": "merged into another", "split": "split", "retirement": "retired"}
_IDS_TRACED = 200

# An entity is known if it has one of these. Anonymous visitors merge all the time, and nobody keeps their ids.
_STRONG = "select identifier_key from work.identifiers where strength != 'weak'"


def changed_ids(comparison: Comparison, limit: float) -> Iterator[Hold]:
    """The published results say which entities were known, since the change may be to an identifier's strength."""
    logged = f"from work.id_changes where run_id = {comparison.run_id} and action != 'birth'"
    for name, most in sorted(comparison.engine.rows(f"select entity_type, count(*) {logged} group by entity_type")):
        # Most builds change so few ids that a count of a few known entities rules a hold out.
        if most < FEWEST or (limit and not is_past(limit, most, _count_known(comparison, name, 4 * most / limit))):
            continue
        actions, some_ids = _known_moves(comparison, f"{logged} and entity_type = {literal(name)}")
        count, total = sum(actions.values()), _count_known(comparison, name)
        if is_past(limit, count, total):
            what = ", ".join(f"{actions[action]:,} {verb}" for action, verb in _VERBS.items() if action in actions)
            causes = listed(causes_of(comparison, files_behind(comparison, some_ids).values()))
            message = f"{count:,} of {total:,} {name} ids change: {what}.{causes and f' Behind it: {causes}.'}"
            yield Hold("ids_changed", name, count, total, message + _rename_advice(comparison, name))


def _count_known(comparison: Comparison, entity_type: str, among: float | None = None) -> int:
    """How many entities of a type were known, going by all of its identifiers or by `among` of them."""
    strong = f"{_STRONG} and entity_type = {literal(entity_type)}{f' limit {among:.0f}' if among else ''}"
    select = f"select count(distinct entity_key) from work.identifier_entities where identifier_key in ({strong})"
    return int(comparison.published_rows(select)[0][0])


def _known_moves(comparison: Comparison, logged: str) -> tuple[dict[str, int], list[str]]:
    """Of the known entities among some rows of `id_changes`: the count for each action, and some of their ids."""
    assert comparison.published is not None
    moved = comparison.engine.fetch(f"""
        select coalesce(previous_entity_id, entity_id) as entity_id, min(cast(action as varchar)) as action
        {logged} group by 1""")
    comparison.published.register("moved_ids", moved)
    [(actions, some_ids)] = comparison.published_rows(f"""
        select histogram(action), min(entity_id, {_IDS_TRACED})
        from work.live_entities inner join moved_ids using (entity_id)
        where entity_key in (select entity_key from work.identifier_entities where identifier_key in ({_STRONG}))""")
    return actions or {}, some_ids or []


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
