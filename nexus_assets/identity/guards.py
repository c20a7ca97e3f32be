"""Apply links in order, refusing each one that would join two different entities."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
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
    key: int
    type: str
    strength: str
    is_email: bool
    max_held: int | None


@dataclass(slots=True, eq=False)
class _Side:
    """The identifiers merged so far into one entity."""

    members: list[int]
    held: dict[str, int]
    """How many identifiers it has of each type."""
    kinds: dict[str, _End]
    """One identifier of each type, and not a weak one if there is a choice."""
    kept_out: list[int]
    """The identifiers that overrides keep apart from it."""


def apply_guards(links: pa.Table) -> pa.Table:
    """A verdict on each link of one or more components. `rule` is null for a link that holds."""
    ends = [f"{end}_{field}" for end in ("anchor", "identifier") for field in _End._fields]
    ordered = links.sort_by([("component_key", "ascending"), ("position", "ascending")])
    batches = ordered.select(["component_key", "action", "is_role_mailbox", *ends]).to_batches(65_536)
    rows = (row for batch in batches for row in zip(*batch.to_pydict().values(), strict=True))
    verdicts = [verdict for _, component in groupby(rows, itemgetter(0)) for verdict in _judge(component)]
    return pa.table(list(zip(*verdicts, strict=True)), schema=DECISIONS) if verdicts else DECISIONS.empty_table()


def _judge(rows: Iterable[tuple[Any, ...]]) -> Iterator[tuple[int, int, str | None, str | None]]:
    sides: dict[int, _Side] = {}
    for row in rows:
        action, is_role_mailbox, anchor, linked = row[1], row[2], _End(*row[3:8]), _End(*row[8:])
        for end in (anchor, linked):
            if end.key not in sides:
                sides[end.key] = _Side([end.key], {end.type: 1}, {end.type: end}, [])
        one, other = sides[anchor.key], sides[linked.key]
        if action == "separate":
            one.kept_out.append(linked.key)
            other.kept_out.append(anchor.key)
            continue
        objection: tuple[str, str | None] | None = None
        if one is not other:
            small, large = (one, other) if len(one.members) < len(other.members) else (other, one)
            if action == "link" and any(sides[key] is large for key in small.kept_out):
                objection = ("override", None)
            elif action == "link":
                objection = _objection(small, large, anchor, linked, is_role_mailbox)
            if objection is None:
                _absorb(small, large, sides)
        yield anchor.key, linked.key, *(objection or (None, None))


def _objection(
    one: _Side, other: _Side, anchor: _End, linked: _End, is_role_mailbox: bool
) -> tuple[str, str | None] | None:
    """The first rule that forbids joining two sides, and the identifier type it fires on."""
    both_hold = [(one.kinds[name], other.kinds[name]) for name in sorted(one.kinds.keys() & other.kinds.keys())]
    for ours, theirs in both_hold:
        if ours.strength == theirs.strength == "key" and not anchor.type == linked.type == ours.type:
            return "key_conflict", ours.type
    for ours, theirs in both_hold if linked.strength == "weak" else ():
        # Someone may have two emails and one phone, but two emails behind `info@` are two people.
        if ours.strength == theirs.strength == "normal" and (is_role_mailbox or not ours.is_email):
            return "weak_link", ours.type
    for ours, _ in both_hold:
        if ours.max_held is not None and one.held[ours.type] + other.held[ours.type] > ours.max_held:
            return "limit", ours.type
    return None


def _absorb(small: _Side, large: _Side, sides: dict[int, _Side]) -> None:
    for key in small.members:
        sides[key] = large
    large.members += small.members
    large.kept_out += small.kept_out
    for name, end in small.kinds.items():
        large.held[name] = large.held.get(name, 0) + small.held[name]
        if name not in large.kinds or end.strength != "weak":
            large.kinds[name] = end
