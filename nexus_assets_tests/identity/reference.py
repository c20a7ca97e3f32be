"""The rules of resolution in their plainest form, to check the fast version against.

An identifier is a (type, value) pair, and a record is a set of them with a time.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

WEAK_TYPES = ["phone", "anonymous_id", "device_id", "cookie_id", "session_id"]
KEY, NORMAL, WEAK = range(3)


@dataclass(frozen=True)
class Rules:
    keys: tuple = ()
    max_shared: dict = field(default_factory=dict)
    limits: dict = field(default_factory=lambda: {"email": 20, "phone": 20})


@dataclass(frozen=True)
class Resolution:
    groups: set
    shared: set
    refused: set
    """(anchor, other identifier)"""
    anchors: list
    """One for each record."""


def is_role_mailbox(identifier):
    return identifier[0] == "email" and identifier[1].startswith(("info@", "sales@"))


def rank(identifier, rules):
    kind = identifier[0]
    if kind == "user_id" or kind in rules.keys:
        return KEY, kind != "user_id", kind
    if is_role_mailbox(identifier):
        return WEAK, -1, kind
    if kind in WEAK_TYPES:
        return WEAK, WEAK_TYPES.index(kind), kind
    return NORMAL, {"email": 0, "domain": 2}.get(kind, 1), kind


def resolve(records, rules, merges=(), separations=(), still_shared=frozenset()):
    everything = {each for members, _ in records for each in members}
    shared = _shared(_links(records, rules), rules) | still_shared
    links = _links([(members - shared, time) for members, time in records], rules)
    side = {each: frozenset([each]) for each in everything}

    def join(a, b):
        joined = side[a] | side[b]
        side.update(dict.fromkeys(joined, joined))

    for a, b in merges:
        if {a, b} <= everything:
            join(a, b)
    refused = set()
    for anchor, other in sorted(links, key=lambda link: _place(link, links[link], rules)):
        one, two = side[anchor], side[other]
        if one == two:
            continue
        is_kept_apart = any((a in one and b in two) or (b in one and a in two) for a, b in separations)
        if is_kept_apart or _is_refused(anchor, other, one, two, rules):
            refused.add((anchor, other))
        else:
            join(anchor, other)
    anchors = [_anchor(members - shared or members, rules) for members, _ in records]
    return Resolution(set(side.values()), shared, refused, anchors)


def _anchor(members, rules):
    return min(members, key=lambda each: (rank(each, rules), each[1]))


def _links(records, rules):
    first_seen = {}
    for members, time in records:
        for other in members:
            if (anchor := _anchor(members, rules)) != other:
                first_seen[anchor, other] = min(time, first_seen.get((anchor, other), time))
    return first_seen


def _place(link, first_seen, rules):
    anchor, other = link
    return rank(other, rules), rank(anchor, rules), first_seen, anchor[1], other[1]


def _shared(links, rules):
    linked = defaultdict(set)
    for anchor, other in links:
        linked[other].add(anchor)
        if anchor[0] == "email" and rank(other, rules)[0] == NORMAL:
            linked[anchor].add(other)
    return {
        each
        for each, others in linked.items()
        if (strength := rank(each, rules)[0]) != KEY
        and max(Counter(kind for kind, _ in others).values())
        > rules.max_shared.get(each[0], 3 if strength == WEAK else 10)
    }


def _is_refused(anchor, other, one, two, rules):
    def both_hold(strength):
        ours, theirs = ({each[0] for each in side if rank(each, rules)[0] == strength} for side in (one, two))
        return ours & theirs

    if both_hold(KEY) - ({anchor[0]} if anchor[0] == other[0] else set()):
        return True
    if rank(other, rules)[0] == WEAK and both_hold(NORMAL) - (set() if is_role_mailbox(other) else {"email"}):
        return True
    ours, theirs = (Counter(kind for kind, _ in side) for side in (one, two))
    return any(ours[kind] and theirs[kind] and ours[kind] + theirs[kind] > most for kind, most in rules.limits.items())
