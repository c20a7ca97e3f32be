"""Choose, among links that meet, those that can be followed together."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass(slots=True)
class _Side:
    """The entities joined so far in this round."""

    marks: dict[str, set[str]] = field(default_factory=dict)
    held: Counter[str] = field(default_factory=Counter)
    has_grown: bool = False


def followed_links(
    links: Iterable[tuple[int, int]],
    marks: Iterable[tuple[int, str, str]],
    quotas: Iterable[tuple[int, str, int, int]],
) -> list[tuple[int, int]]:
    """Takes `links` in order, and leaves out each one that could join two different entities by way of a third.

    Its own two ends were compared, but not the entities that they have joined since. So it waits for the next round
    if the two sides have a marked field with no value in common, or would go over a quota together.
    """
    sides: dict[int, _Side] = defaultdict(_Side)
    max_held = {}
    for node, name, text in marks:
        sides[node].marks.setdefault(name, set()).add(text)
    for node, quota, held, limit in quotas:
        sides[node].held[quota], max_held[quota] = held, limit

    joined_to: dict[int, int] = {}
    followed = []
    for link in links:
        root, absorbed = sorted(_root(joined_to, node) for node in link)
        one, other = sides[root], sides[absorbed]
        if (one.has_grown or other.has_grown) and _may_differ(one, other, max_held):
            continue
        for name, texts in other.marks.items():
            one.marks.setdefault(name, set()).update(texts)
        one.held.update(other.held)
        one.has_grown, joined_to[absorbed] = True, root
        followed.append(link)
    return followed


def _root(joined_to: dict[int, int], node: int) -> int:
    while node in joined_to:
        # Pointing each node at its grandparent keeps later walks short.
        joined_to[node] = joined_to.get(joined_to[node], joined_to[node])
        node = joined_to[node]
    return node


def _may_differ(one: _Side, other: _Side, max_held: dict[str, int]) -> bool:
    return any(one.marks[name].isdisjoint(other.marks[name]) for name in one.marks.keys() & other.marks.keys()) or any(
        one.held[quota] + other.held[quota] > max_held[quota] for quota in one.held.keys() & other.held.keys()
    )
