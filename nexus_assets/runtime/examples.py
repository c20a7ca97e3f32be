"""Examples of a draft's changes, by name. They hold people's data, so they are shown and never kept."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from nexus_assets.prose import MOST_NAMED
from nexus_assets.quoting import literal, literals
from nexus_assets.runtime.causes import causes_of, files_behind
from nexus_assets.runtime.changes import Changes
from nexus_assets.runtime.comparison import KEPT_ENTITIES, Comparison, Rows
from nexus_assets.vocabulary import NAME_TRAITS, name_from

_OF_EACH_KIND = 3

Action = Literal["merge", "split", "retirement", "birth", "trait", "ended", "begun"]


@dataclass(frozen=True)
class Named:
    entity_id: str
    name: str = ""
    """Its name, or else its strongest identifier."""


@dataclass(frozen=True)
class Example:
    action: Action
    type: str
    """The entity type or, for a relationship that has `begun` or `ended`, the relationship type."""
    before: list[Named] = field(default_factory=list)
    """The entities as they are published: the first parts of a merge, say, or the two ends of a relationship."""
    after: list[Named] = field(default_factory=list)
    """The entities as they would be."""
    parts: int | None = None
    """For a merge or a split, how many entities there are on its wider side."""
    trait: str | None = None
    old_value: str | None = None
    new_value: str | None = None
    causes: list[str] = field(default_factory=list)
    """The changed settings, and the changed files that name these entities."""


def find_examples(comparison: Comparison, changes: Changes) -> list[Example]:
    """A few of each kind of change. The largest merges and splits come first."""
    found = [
        *_regrouped(comparison, "merge"),
        *_regrouped(comparison, "split"),
        *_come_and_gone(comparison, changes),
        *_traits(comparison, changes),
        *_relationships(comparison, changes),
    ]
    old_ids = {each.entity_id for example in found for each in example.before}
    new_ids = {each.entity_id for example in found for each in example.after}
    old_names, new_names = _names(comparison.published_rows, old_ids), _names(comparison.engine.rows, new_ids)
    files = files_behind(comparison, old_ids | new_ids)
    return [
        replace(
            example,
            before=[Named(each.entity_id, old_names[each.entity_id]) for each in example.before],
            after=[Named(each.entity_id, new_names[each.entity_id]) for each in example.after],
            causes=causes_of(comparison, (files[each.entity_id] for each in example.before + example.after)),
        )
        for example in found
    ]


def _regrouped(comparison: Comparison, action: Literal["merge", "split"]) -> Iterator[Example]:
    """The id that is on both sides, with the ids that it absorbs or that split off from it."""
    own, other = ("entity_id", "previous_entity_id") if action == "merge" else ("previous_entity_id", "entity_id")
    rows = comparison.engine.rows(f"""
        with moves as (
            select entity_type, {own} as own_id, {other} as other_id
            from work.id_changes
            semi join scratch.former_entities on id_changes.previous_entity_id = former_entities.entity_id
            where run_id = {comparison.run_id} and action = '{action}'
        ),
        sizes as (select entity_type, own_id, count(*) as size from moves group by entity_type, own_id),
        largest as (
            select entity_type, own_id, size from sizes
            qualify row_number() over (partition by entity_type order by size desc, own_id) <= {_OF_EACH_KIND}
        )
        select largest.entity_type, own_id, size, other_id
        from largest inner join moves using (own_id)
        qualify row_number() over (partition by own_id order by other_id) < {MOST_NAMED}""")
    groups: dict[tuple[int, str, str], list[Named]] = defaultdict(list)
    for kind, own_id, size, other_id in sorted(rows):
        groups[-size, kind, own_id].append(Named(other_id))
    # An id that splits may also be absorbed in the same run, so it need not be on the wider side.
    wider = comparison.published_rows if action == "merge" else comparison.engine.rows
    own_ids = literals([own_id for *_, own_id in groups] or [""])
    on_both_sides = wider(f"select entity_id from work.live_entities where entity_id in ({own_ids})")
    for (size, kind, own_id), others in sorted(groups.items()):
        kept = [Named(own_id)] * ((own_id,) in on_both_sides)
        many, one = [*kept, *others], [Named(own_id)]
        before, after = (many, one) if action == "merge" else (one, many)
        yield Example(action, kind, before, after, parts=len(kept) - size)


def _come_and_gone(comparison: Comparison, changes: Changes) -> Iterator[Example]:
    for kind in changes.entities:
        logged = f"""
            select entity_id from resolution_log
            where run_id = {comparison.run_id} and entity_type = {literal(kind)}"""
        first = f"order by entity_id limit {_OF_EACH_KIND}"
        retired = f"{logged} and action = 'retirement' and entity_id in (select entity_id from scratch.former_entities)"
        for (entity_id,) in comparison.engine.rows(f"{retired} {first}"):
            yield Example("retirement", kind, before=[Named(entity_id)])
        born = f"select entity_id from ({logged} and action = 'birth') as born"
        born += f" anti join ({logged} and action = 'split') as parts using (entity_id)"
        for (entity_id,) in comparison.engine.rows(f"{born} {first}"):
            yield Example("birth", kind, after=[Named(entity_id)])


def _traits(comparison: Comparison, changes: Changes) -> Iterator[Example]:
    """One example of each of the traits that change most."""
    for kind, each in changes.entities.items():
        for name in list(each.traits)[:MOST_NAMED]:
            old, new = comparison.traits[name]
            [(entity_id, was, now)] = comparison.engine.rows(f"""
                select entities.entity_id, cast({old} as varchar) as was, cast({new} as varchar) as now
                from {KEPT_ENTITIES}
                where entities.entity_type = {literal(kind)} and {old} is distinct from {new}
                order by entities.entity_id limit 1""")
            yield Example("trait", kind, [Named(entity_id)], trait=name, old_value=was, new_value=now)


def _relationships(comparison: Comparison, changes: Changes) -> Iterator[Example]:
    rows = comparison.engine.rows(f"""
        select has_begun, relationship_type, a_key, b_key from scratch.relationship_changes
        where relationship_type in ({literals(list(changes.relationships)[:MOST_NAMED] or [""])})
        qualify
            row_number() over (partition by has_begun, relationship_type order by a_key, b_key) <= {_OF_EACH_KIND}""")
    keys = literals([key for *_, a_key, b_key in rows for key in (a_key, b_key)] or [0])
    select = f"select entity_key, entity_id from work.live_entities where entity_key in ({keys})"
    old_ids, new_ids = (dict[int, str](rows(select)) for rows in (comparison.published_rows, comparison.engine.rows))
    for has_begun, kind, *ends in sorted(rows):
        if has_begun:
            yield Example("begun", kind, after=[Named(new_ids[key]) for key in ends])
        else:
            yield Example("ended", kind, before=[Named(old_ids[key]) for key in ends])


def _names(rows: Rows, entity_ids: Collection[str]) -> dict[str, str]:
    chosen = f"entity_id in ({literals(sorted(entity_ids) or [''])})"
    strongest = rows(f"""
        select entity_id, identifier_value
        from work.live_entities
        inner join work.identifier_entities using (entity_key)
        inner join work.identifiers using (identifier_key)
        where {chosen}
        qualify row_number() over (partition by entity_id order by rank, identifier_value) = 1""")
    traits: dict[str, dict[str, str]] = defaultdict(dict)
    for table in ("resolved_entity_traits", "computed_traits"):
        select = f"select entity_id, trait_name, trait_value from {table} where {chosen}"
        for entity_id, name, value in rows(f"{select} and trait_name in ({literals(NAME_TRAITS)})"):
            traits[entity_id][name] = value
    return dict(strongest) | {entity_id: name_from(own) for entity_id, own in traits.items()}
