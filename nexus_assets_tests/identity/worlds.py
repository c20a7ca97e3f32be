"""Small random worlds that have no identifier in common, so that hundreds can share one build."""

import os
from collections import defaultdict
from dataclasses import dataclass
from itertools import count

from nexus_assets_tests.identity.reference import NAMES, Rules
from nexus_assets_tests.projects import record, trait

SEEDS = range(int(os.environ.get("NEXUS_TEST_SEEDS", "1")))
"""Set the variable for a longer search."""

RULES = {
    "person": Rules(max_shared={"email": 3}),
    "member": Rules(
        has_names=False,
        keys=("badge",),
        max_shared={"email": 2, "crm_id": 2, "phone": 1},
        limits={"email": 2, "phone": 2},
    ),
}
ENTITY_TYPES = {
    "person": {"identifiers": {"email": {"max_shared": 3}}},
    "member": {
        "identifiers": {
            "badge": {"strength": "key"},
            "email": {"max_shared": 2, "limit": 2},
            "crm_id": {"max_shared": 2},
            "phone": {"max_shared": 1, "limit": 2},
        }
    },
}
_KINDS = (
    "user_id",
    "badge",
    "email",
    "email",
    "gmail",
    "mailbox",
    "crm_id",
    "crm_id",
    "phone",
    "anonymous_id",
    "anonymous_id",
)
_numbers = count(1)


@dataclass(frozen=True)
class Record:
    world: int
    members: frozenset
    time: str
    event_id: str
    name: str | None
    named: tuple

    @property
    def entity_type(self):
        return entity_type_of(self.world)

    def rows(self):
        names = [f"{self.entity_type}/{kind}:{value}" for kind, value in sorted(self.members)]
        subject = f"{self.entity_type}/{':'.join(self.named)}"
        name = trait(subject, "name", self.name, at=self.time, event=self.event_id) if self.name else []
        return record(*names, at=self.time, event=self.event_id, edge=self.event_id) + name


def entity_type_of(world):
    return "member" if world % 3 == 1 else "person"


def random_records(random, world, most):
    kinds, variety = random.sample(_KINDS, random.randint(2, 7)), random.randint(2, 6)
    if world % 10 == 0:
        kinds = ["crm_id", "email"]
    names = random.sample([None, None, *NAMES], random.randint(1, 4))

    def one():
        size = random.choice((1, 2, 2, 2, 3))
        members = [_identifier(world, random.choice(kinds), random.randrange(variety)) for _ in range(size)]
        time = f"2024-01-0{random.randint(1, 5)}"
        return Record(world, frozenset(members), time, f"event{next(_numbers)}", random.choice(names), members[0])

    return [one() for _ in range(random.randint(1, most))]


def entities(project):
    """Each entity's identifiers, by its id."""
    found = defaultdict(set)
    for entity_id, *identifier in project.rows(
        "select entity_id, identifier_type, identifier_value from entity_identifiers_to_entity_id"
    ):
        found[entity_id].add(tuple(identifier))
    return {entity_id: frozenset(members) for entity_id, members in found.items()}


def _identifier(world, kind, number):
    match kind:
        case "email":
            return kind, f"p{number}@w{world}.example"
        case "gmail":
            return "email", f"w{world}p{number // 3}{('', '+a', '+b')[number % 3]}@gmail.com"
        case "mailbox":
            return "email", f"{('info', 'sales')[number % 2]}@w{world}.example"
        case "phone":
            return kind, f"+1202{3_000_000 + world * 10 + number}"
    return kind, f"w{world}-{number}"
