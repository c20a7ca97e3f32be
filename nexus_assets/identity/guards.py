"""Apply links in order, refusing each one that would join two different entities.

The guards are the rows of `sql/resolution/2_groups/guards.sql`. The README beside it has a worked example.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, groupby
from operator import itemgetter
from typing import Any, NamedTuple

import pyarrow as pa

from nexus_assets.identity.name_lists import compare_name_lists, parse_name_list
from nexus_assets.identity.names import Name, compare_name_sets

DECISIONS = pa.schema(
    [
        ("anchor_key", pa.int64()),
        ("identifier_key", pa.int64()),
        ("rule", pa.string()),
        ("conflicting_type", pa.string()),
    ]
)

# A name on a record with an id of its own outranks one that only came with an email, a phone or a device.
_NAME_RANKS = {"key": 0, "id": 0, "email": 1, "weak": 2}
_STRONGEST_FIRST = ("key", "id", "email", "weak")

_Refusal = tuple[str, str | None]
"""A rule, and the identifier type that it fired on."""


class _Guard(NamedTuple):
    rule: str
    both_hold: str
    names: str


class _End(NamedTuple):
    """The identifier at one end of a link."""

    key: int
    type: str
    identifier_class: str
    max_held: int | None
    names: str | None


@dataclass(slots=True, eq=False)
class _Side:
    """The identifiers merged so far into one entity."""

    members: list[int]
    counts: dict[str, int]
    """How many identifiers it has of each type."""
    examples: dict[str, _End]
    """One identifier of each type, and not a weak one if there is a choice."""
    separated_from: list[int]
    """The identifiers that overrides keep apart from it."""
    unread: list[_End]
    """The identifiers whose names are still to be parsed. Most links are decided without names."""
    names_by_rank: dict[int, set[Name]]

    def names(self) -> set[Name]:
        """Those of the best rank that it has."""
        while self.unread:
            end = self.unread.pop()
            if found := {name for name in parse_name_list(end.names or "") if name.given}:
                self.names_by_rank.setdefault(_NAME_RANKS[end.identifier_class], set()).update(found)
        return self.names_by_rank[min(self.names_by_rank)] if self.names_by_rank else set()


def apply_guards(links: pa.Table) -> pa.Table:
    """A decision on each link of one or more components. `rule` is null for a link that holds."""
    if not links.num_rows:
        return DECISIONS.empty_table()
    guards = links["guards"][0].as_py()
    fields = ("key", "type", "class", "max_held", "names")
    ends = [f"{end}_{field}" for end in ("anchor", "identifier") for field in fields]
    ordered = links.sort_by([("component_key", "ascending"), ("position", "ascending")])
    batches = ordered.select(["component_key", "action", "through", *ends]).to_batches(65_536)
    # A row is (component, action, through, the anchor's `_End`, the other `_End`), flattened.
    rows = (row for batch in batches for row in zip(*batch.to_pydict().values(), strict=True))
    components = (list(component) for _, component in groupby(rows, itemgetter(0)))
    decisions = [each for links in components for each in _decide(links, guards, _kept_by_merges(links, guards))[0]]
    return pa.table(list(zip(*decisions, strict=True)), schema=DECISIONS) if decisions else DECISIONS.empty_table()


def _kept_by_merges(rows: Sequence[tuple[Any, ...]], guards: str) -> set[tuple[int, int]]:
    """The links of each entity that a manual merge takes whole, since it names an identifier that stands for it.

    Merges are applied first, so the guards would otherwise judge these links against the other entity's ids and names.
    A merge that names a user's device, or an email that another entity has too, only moves that one.
    """
    ends = [_End._make(end) for row in rows if row[1] == "merge" for end in (row[3:8], row[8:])]
    if not ends:
        return set()
    decisions, sides = _decide([row for row in rows if row[1] != "merge"], guards, ())
    contested = {other for _, other, rule, _ in decisions if rule}

    def stands_for_it(end: _End) -> bool:
        classes = (each.identifier_class for each in sides[end.key].examples.values())
        is_strongest = end.identifier_class == min(classes, key=_STRONGEST_FIRST.index)
        return is_strongest or (end.identifier_class != "weak" and end.key not in contested)

    linked = [end for end in ends if end.key in sides]
    whole = {sides[end.key] for end in linked} - {sides[end.key] for end in linked if not stands_for_it(end)}
    return {(anchor, other) for anchor, other, rule, _ in decisions if rule is None and sides[anchor] in whole}


def _decide(
    rows: Sequence[tuple[Any, ...]], guards: str, kept: Collection[tuple[int, int]]
) -> tuple[list[tuple[int, int, str | None, str | None]], dict[int, _Side]]:
    """The decisions, and the side that each identifier ends on. Only a separation can refuse a link that is `kept`."""
    decisions, disputed = [], _disputed_emails(rows)
    sides: dict[int, _Side] = {}
    for row in rows:
        action, anchor, linked = row[1], _End._make(row[3:8]), _End._make(row[8:])
        one = sides.get(anchor.key) or sides.setdefault(anchor.key, _alone(anchor))
        other = sides.get(linked.key) or sides.setdefault(linked.key, _alone(linked))
        if action == "separate":
            one.separated_from.append(linked.key)
            other.separated_from.append(anchor.key)
            continue
        refusal: _Refusal | None = None
        if one is not other:
            small, large = (one, other) if len(one.members) < len(other.members) else (other, one)
            if action == "link" and any(sides[key] is large for key in small.separated_from):
                refusal = ("override", None)
            elif action == "link" and (anchor.key, linked.key) not in kept:
                classes = (row[2], "disputed") if linked.key in disputed else (row[2],)
                refusal = _refusal(small, large, anchor, linked, _guards_through(classes, guards))
            if refusal is None:
                _merge(small, large, sides)
        decisions.append((anchor.key, linked.key, *(refusal or (None, None))))
    return decisions, sides


def _disputed_emails(rows: Sequence[tuple[Any, ...]]) -> set[int]:
    """The emails that two ids of one type have, whose names clash. More than one person uses such an address."""
    names: dict[tuple[int, str], set[str]] = defaultdict(set)
    for row in rows:
        if row[1:3] == ("link", "email"):
            anchor, linked = _End._make(row[3:8]), _End._make(row[8:])
            if anchor.names and anchor.identifier_class in ("key", "id"):
                names[linked.key, anchor.type].add(anchor.names)
    return {
        email
        for (email, _), of_each_id in names.items()
        if any(compare_name_lists(*pair) == "clash" for pair in combinations(of_each_id, 2))
    }


def _alone(end: _End) -> _Side:
    return _Side([end.key], {end.type: 1}, {end.type: end}, [], [end] if end.names else [], {})


@cache
def _guards_through(classes: tuple[str, ...], guards: str) -> list[_Guard]:
    """The guards on a link of these classes, in order."""
    rows = sorted(map(str.split, guards.split(",")), key=lambda row: int(row[0]))
    return [_Guard(rule, held, names) for _, rule, through, held, names in rows if through in ("any", *classes)]


def _refusal(one: _Side, other: _Side, anchor: _End, linked: _End, guards: list[_Guard]) -> _Refusal | None:
    """The first rule that forbids joining two sides."""
    both_hold = [one.examples[name] for name in sorted(one.examples.keys() & other.examples.keys())]
    conflicts: dict[str, str | None] = {"nothing": None}
    for held in both_hold:
        # A link between two values of one type, as an alias makes, says outright that one entity has both.
        is_stated = anchor.type == linked.type == held.type and linked.identifier_class == held.identifier_class
        if held.identifier_class == other.examples[held.type].identifier_class and not is_stated:
            conflicts.setdefault(held.identifier_class, held.type)
    for guard in guards:
        if guard.both_hold in conflicts and _names_meet(guard.names, one, other):
            return guard.rule, conflicts[guard.both_hold]
    for held in both_hold:
        if held.max_held is not None and one.counts[held.type] + other.counts[held.type] > held.max_held:
            return "limit", held.type
    return None


def _names_meet(condition: str, one: _Side, other: _Side) -> bool:
    return condition == "any" or compare_name_sets(one.names(), other.names()) in condition.split("_or_")


def _merge(small: _Side, large: _Side, sides: dict[int, _Side]) -> None:
    for key in small.members:
        sides[key] = large
    large.members += small.members
    large.separated_from += small.separated_from
    for name, end in small.examples.items():
        large.counts[name] = large.counts.get(name, 0) + small.counts[name]
        if name not in large.examples or end.identifier_class != "weak":
            large.examples[name] = end
    large.unread += small.unread
    for rank, names in small.names_by_rank.items():
        large.names_by_rank.setdefault(rank, set()).update(names)
