"""The rules of resolution in their plainest form, to check the fast version against.

An identifier is a (type, value) pair. A record has `members`, which is a set of them, and a `time`. Its `name`, if it
has one, is a trait of its event that names the member `named`.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import combinations

WEAK_TYPES = ["phone", "anonymous_id", "device_id", "cookie_id", "session_id"]
KEY, NORMAL, WEAK = range(3)
NAMES = {
    "Ann Lee": ("ann", "lee"),
    "Lee, Annie": ("ann", "lee"),
    "Ann Roy": ("ann", "roy"),
    "Ben Lee": ("ben", "lee"),
}
"""The names that records may have, and what each comes down to."""


@dataclass(frozen=True)
class Rules:
    keys: tuple = ()
    max_shared: dict = field(default_factory=dict)
    limits: dict = field(default_factory=lambda: {"email": 20, "phone": 20})
    has_names: bool = True


@dataclass(frozen=True)
class Resolution:
    groups: set
    shared: set
    refused: dict
    """The rule, by (anchor, other identifier)."""
    owners: list
    """For each record, an identifier of the entity that its event belongs to."""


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
    return NORMAL, 0 if kind.endswith("id") else 2 if kind == "email" else 1, kind


def resolve(records, rules, merges=(), separations=(), still_shared=frozenset()):
    everything = {each for record in records for each in record.members}
    names = _names(records, rules)
    shared = _shared(records, names, rules) | still_shared
    links = _links(records, rules, shared)
    spellings = {link for link in _spelling_links(everything) if shared.isdisjoint(link)}
    lost = {link for link in links if _is_lost(link, links, records, rules)}
    disputed = _disputed(links.keys() - lost, names, rules)
    side = {each: frozenset([each]) for each in everything}

    def join(a, b):
        joined = side[a] | side[b]
        side.update(dict.fromkeys(joined, joined))

    def place(link):
        (anchor, other), times = link, [int(time.replace("-", "")) for time in links.get(link, ())]
        latest_first = -max(times) if _changes_hands(other) else 0
        order = (rank(other, rules), link in lost, latest_first, rank(anchor, rules), min(times, default=10**9))
        return link not in spellings, *order, anchor[1], other[1]

    merges = [ends for ends in merges if set(ends) <= everything]
    kept = set()
    if merges:
        unmerged = resolve(records, rules, (), separations, still_shared)
        for group in unmerged.groups:
            named = {end for ends in merges for end in ends if end in group}
            best = min((_class(each, rules) for each in group), key=["key", "id", "email", "weak"].index)
            own = {each for each in group if _class(each, rules) != "weak"} - {other for _, other in unmerged.refused}
            if named and all(end in own or _class(end, rules) == best for end in named):
                kept |= {link for link in links.keys() | spellings if link[0] in group and link not in unmerged.refused}
    for a, b in merges:
        join(a, b)
    refused = {}
    for link in sorted(links.keys() | spellings, key=place):
        one, two = side[link[0]], side[link[1]]
        if one == two:
            continue
        is_kept_apart = any((a in one and b in two) or (b in one and a in two) for a, b in separations)
        verdict = _compare(_side_names(one, names, rules), _side_names(two, names, rules))
        guard = None if link in kept else _refusal(link, one, two, verdict, link in lost, link[1] in disputed, rules)
        if rule := "override" if is_kept_apart else guard:
            refused[link] = rule
        else:
            join(*link)
    owners = [_owner(record, records, links, refused, shared, rules) for record in records]
    return Resolution(set(side.values()), shared, refused, owners)


def _class(identifier, rules):
    strength = rank(identifier, rules)[0]
    return {KEY: "key", WEAK: "weak"}.get(strength, "email" if identifier[0] == "email" else "id")


def _changes_hands(identifier):
    return identifier[0] in WEAK_TYPES


def _anchor(members, rules):
    return min(members, key=lambda each: (rank(each, rules), each[1]))


def _links(records, rules, without=frozenset()):
    """The times of the records that make each link."""
    times = defaultdict(list)
    for record in records:
        for other in (members := record.members - without):
            if (anchor := _anchor(members, rules)) != other:
                times[anchor, other].append(record.time)
    return dict(times)


def _spelling_links(everything):
    by_mailbox = defaultdict(list)
    for each in everything:
        if each[1].endswith("@gmail.com"):
            by_mailbox[each[1].partition("@")[0].partition("+")[0]].append(each)
    for spellings in by_mailbox.values():
        first, *others = sorted(spellings, key=lambda each: ("+" in each[1], each))
        yield from ((first, other) for other in others)


def _names(records, rules):
    """(whose it is, the identifier that the trait named, the name)"""
    anchor_counts = Counter(other for _, other in _links(records, rules))
    spelled = {end for link in _spelling_links({each for r in records for each in r.members}) for end in link}

    def whose(record):
        is_ambiguous = (
            anchor_counts[record.named] > 1 or _class(record.named, rules) == "weak" or record.named in spelled
        )
        return _anchor(record.members, rules) if is_ambiguous else record.named

    return {(whose(each), each.named, NAMES[each.name]) for each in records if each.name and rules.has_names}


def _compare(ours, theirs):
    if ours & theirs:
        return "agree"
    given, others = {name[0] for name in ours}, {name[0] for name in theirs}
    return "clash" if given and others and given.isdisjoint(others) else "neither"


def _side_names(side, names, rules):
    for classes in (("key", "id"), ("email",), ("weak",)):
        if found := {name for owner, _, name in names if owner in side and _class(owner, rules) in classes}:
            return found
    return set()


def _shared(records, names, rules):
    links, counted = _links(records, rules), defaultdict(set)
    for anchor, other in links:
        both = (record.members for record in records if other in record.members)
        members = [each for record in both if _anchor(record, rules) == anchor for each in record]
        emails = [each for each in members if _class(each, rules) == "email"]
        is_by_email = emails and _class(anchor, rules) == "id" and _class(other, rules) != "email"
        counted[other].add((anchor[0], min(emails) if is_by_email else anchor))
        if {_class(anchor, rules), _class(other, rules)} in ({"email"}, {"email", "id"}):
            counted[anchor].add((other[0], other))

    def is_one_persons(identifier):
        carriers = {identifier} | {anchor for anchor, other in links if other == identifier}
        of_each = [
            {
                name
                for whose, named, name in names
                if named == each != identifier or (whose, named) == (each, identifier)
            }
            for each in carriers
        ]
        named = [each for each in of_each if each]
        return len(named) > 1 and all(one & other for one in named for other in named)

    return {
        each
        for each, others in counted.items()
        if (strength := rank(each, rules)[0]) != KEY
        and max(Counter(kind for kind, _ in others).values())
        > rules.max_shared.get(each[0], 3 if strength == WEAK else 10)
        and not is_one_persons(each)
    }


def _is_lost(link, links, records, rules):
    anchor, value = link
    if rank(value, rules)[0] != NORMAL or anchor[0] in ("email", value[0]):
        return False
    has_rival = any(other == value and rival != anchor and rival[0] == anchor[0] for rival, other in links)
    own = [record for record in records if anchor in record.members]
    held_at = max(record.time for record in own if value in record.members)
    return has_rival and any(each[0] == value[0] for record in own if record.time > held_at for each in record.members)


def _disputed(links, names, rules):
    by_email = [link for link in links if _class(link[0], rules) in ("key", "id") and _class(link[1], rules) == "email"]
    return {
        email
        for (one, email), (two, other) in combinations(by_email, 2)
        if (one[0], email) == (two[0], other)
        and _compare(_side_names({one}, names, rules), _side_names({two}, names, rules)) == "clash"
    }


def _refusal(link, one, two, verdict, is_lost, is_disputed, rules):
    anchor, other = link
    through = _class(other, rules)

    def both_hold(wanted):
        ours, theirs = ({each[0] for each in side if _class(each, rules) == wanted} for side in (one, two))
        return ours & theirs - ({anchor[0]} if anchor[0] == other[0] and through == wanted else set())

    if both_hold("key"):
        return "key_conflict"
    if is_lost and both_hold("id"):
        return "lost_value"
    if through == "weak" and (both_hold("id") or (both_hold("email") and verdict != "agree")):
        return "weak_link"
    if verdict == "clash" and (through == "weak" or is_disputed or (through == "email" and both_hold("id"))):
        return "name_conflict"
    ours, theirs = (Counter(kind for kind, _ in side) for side in (one, two))
    if any(ours[kind] and theirs[kind] and ours[kind] + theirs[kind] > most for kind, most in rules.limits.items()):
        return "limit"
    return None


def _owner(record, records, links, refused, shared, rules):
    anchor = _anchor(record.members - shared or record.members, rules)
    decisions = {link in refused for link in links if link[1] == anchor}
    if not _changes_hands(anchor) or decisions != {True, False}:
        return anchor
    uses = [(each.time, _anchor(each.members - shared, rules)) for each in records if anchor in each.members]
    holdings = [(time, holder) for time, holder in uses if _class(holder, rules) != "weak"]
    if not holdings:
        return anchor
    earlier = [time for time, _ in holdings if time <= record.time]
    since = max(earlier) if earlier else min(holdings)[0]
    holder = _anchor([holder for time, holder in holdings if time == since], rules)
    return holder if (holder, anchor) in refused else anchor
