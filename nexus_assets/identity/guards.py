"""Apply links in order, refusing each one that would join two different entities.

The guards are the rows of `sql/resolution/2_groups/guards.sql`. The README beside it has a worked example.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import pyarrow as pa

DECISIONS = pa.schema(
    [
        ("anchor_key", pa.int64()),
        ("identifier_key", pa.int64()),
        ("rule", pa.string()),
        ("conflicting_type", pa.string()),
    ]
)


class _End(NamedTuple):
    """The identifier at one end of a link."""

    key: int
    type: str
    identifier_class: str
    max_held: int | None


@dataclass(slots=True, eq=False)
class _Side:
    """The identifiers merged so far into one entity."""

    members: list[int]
    counts: dict[str, int]
    """How many identifiers it has of each type."""
    examples: dict[str, _End]
    """One identifier of each type, and not a role mailbox if there is a choice."""
    separated_from: list[int]
    """The identifiers that overrides keep apart from it."""


def apply_guards(links: pa.Table) -> pa.Table:
    """A decision on each link of one or more components. `rule` is null for a link that holds."""
    ends = [f"{end}_{field}" for end in ("anchor", "identifier") for field in ("key", "type", "class", "max_held")]
    ordered = links.sort_by([("component_key", "ascending"), ("position", "ascending")])
    batches = ordered.select(["component_key", "action", "guards", *ends]).to_batches(65_536)
    rows = (row for batch in batches for row in zip(*batch.to_pydict().values(), strict=True))
    decisions = [decision for _, component in groupby(rows, itemgetter(0)) for decision in _decide(component)]
    return pa.table(list(zip(*decisions, strict=True)), schema=DECISIONS) if decisions else DECISIONS.empty_table()


def _decide(rows: Iterable[tuple[Any, ...]]) -> Iterator[tuple[int, int, str | None, str | None]]:
    sides: dict[int, _Side] = {}
    for row in rows:
        action, guards, anchor, linked = row[1], row[2], _End(*row[3:7]), _End(*row[7:])
        for end in (anchor, linked):
            if end.key not in sides:
                sides[end.key] = _Side([end.key], {end.type: 1}, {end.type: end}, [])
        one, other = sides[anchor.key], sides[linked.key]
        if action == "separate":
            one.separated_from.append(linked.key)
            other.separated_from.append(anchor.key)
            continue
        refusal: tuple[str, str | None] | None = None
        if one is not other:
            small, large = (one, other) if len(one.members) < len(other.members) else (other, one)
            if action == "link" and any(sides[key] is large for key in small.separated_from):
                refusal = ("override", None)
            elif action == "link":
                refusal = _refusal(small, large, anchor, linked, guards)
            if refusal is None:
                _merge(small, large, sides)
        yield anchor.key, linked.key, *(refusal or (None, None))


@cache
def _guards_through(guards: str, linked_class: str) -> dict[str, tuple[int, str]]:
    """The position and rule of the guards on one class of link, by the class that both sides must hold."""
    return {
        both_hold: (int(position), rule)
        for position, rule, through, both_hold in map(str.split, guards.split(","))
        if through in ("any", linked_class)
    }


def _refusal(one: _Side, other: _Side, anchor: _End, linked: _End, guards: str) -> tuple[str, str | None] | None:
    """The first rule that forbids joining two sides, and the identifier type it fires on."""
    by_class = _guards_through(guards, linked.identifier_class)
    both_hold = [one.examples[name] for name in sorted(one.examples.keys() & other.examples.keys())]
    fired = [
        (*by_class[held.identifier_class], held.type)
        for held in both_hold
        if held.identifier_class in by_class
        and held.identifier_class == other.examples[held.type].identifier_class
        # A record that names two values of one key, as an alias does, says outright that they are one entity.
        and not (held.identifier_class == "key" and anchor.type == linked.type == held.type)
    ]
    if fired:
        return min(fired)[1:]
    for held in both_hold:
        if held.max_held is not None and one.counts[held.type] + other.counts[held.type] > held.max_held:
            return "limit", held.type
    return None


def _merge(small: _Side, large: _Side, sides: dict[int, _Side]) -> None:
    for key in small.members:
        sides[key] = large
    large.members += small.members
    large.separated_from += small.separated_from
    for name, end in small.examples.items():
        large.counts[name] = large.counts.get(name, 0) + small.counts[name]
        if name not in large.examples or end.identifier_class != "role_mailbox":
            large.examples[name] = end
