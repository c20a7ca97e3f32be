"""Properties that hold of any records, however they arrive."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import pairwise
from random import Random

import pytest

from nexus_assets_tests.identity import reference
from nexus_assets_tests.identity.worlds import ENTITY_TYPES, RULES, SEEDS, entities, entity_type_of, random_records
from nexus_assets_tests.projects import Folder

WORLDS = range(300)
FILES = "abc"
RUNS = 5


@dataclass(frozen=True)
class State:
    """What went into a run and what came out."""

    expected: list
    entities: dict
    aliases: dict
    log: set
    conflicts: set
    participants: set


def observe(project, records, overrides):
    by_world = defaultdict(list)
    for each in records:
        by_world[each.world].append(each)
    expected = [
        (own, reference.resolve(own, RULES[own[0].entity_type], *overrides[world])) for world, own in by_world.items()
    ]
    conflicts = "select other_identifier_type, other_identifier_value, identifier_type, identifier_value, rule"
    return State(
        expected,
        entities(project),
        dict(project.rows("select previous_entity_id, entity_id from entity_id_aliases")),
        set(project.rows("select run_id, action, entity_id, previous_entity_id from resolution_log")),
        set(project.rows(f"{conflicts} from identity_conflicts")),
        set(project.rows("select event_id, entity_id from entity_participants")),
    )


def random_overrides(random, pools):
    """For some worlds, one merge or one separation."""
    overrides, lines = defaultdict(lambda: ([], [])), []
    for world in random.sample(WORLDS, len(WORLDS) // 5):
        known = sorted({each for record in pools[world] for each in record.members})
        if len(known) > 1:
            (a, b), choice = random.sample(known, 2), random.randrange(2)
            overrides[world][choice].append((a, b))
            lines.append(",".join([("merge", "separate")[choice], entity_type_of(world), *a, *b]))
    header = "action,entity_type,identifier_type_a,identifier_value_a,identifier_type_b,identifier_value_b"
    return overrides, "\n".join([header, *lines, ""])


def put(project, random, records):
    """Shuffles the rows, and parts even those of one record over the files."""
    rows = [row for each in records for row in each.rows()]
    random.shuffle(rows)
    for name in FILES:
        project.put([row for row in rows if Random(str(row)).choice(FILES) == name], file=name)


@pytest.fixture(scope="module", params=SEEDS)
def history(request, tmp_path_factory):
    """Runs in which records come, go and return, then two in which only names change, then a full refresh."""
    random = Random(request.param)
    project = Folder(tmp_path_factory.mktemp("worlds")).configure(entity_types=ENTITY_TYPES)
    pools = [random_records(random, world, 16) for world in WORLDS]
    present, states = set(), []
    for run in range(RUNS):
        for pool in pools:
            present ^= set(random.sample(pool, min(len(pool), random.choice((0, 1, 1, 2, 8)))))
        if run % 3 == 0:
            overrides, text = random_overrides(random, pools)
            project.write("overrides.csv", text)
        records = [each for pool in pools for each in pool if each in present]
        put(project, random, records)
        states.append(observe(project.build(accept=True), records, overrides))
    for _ in range(2):
        names = [None, *reference.NAMES]
        records = [replace(each, name=random.choice(names)) if random.random() < 0.15 else each for each in records]
        put(project, random, records)
        states.append(observe(project.build(accept=True), records, overrides))
    return [*states, observe(project.configure(threads=1).build(full_refresh=True), records, overrides)]


def test_grouping_equals_the_reference(history):
    for state in history:
        assert set(state.entities.values()) == {group for _, result in state.expected for group in result.groups}


def test_conflicts_equal_the_reference(history):
    for state in history:
        shared = {(None, None, *each, "shared_identifier") for _, result in state.expected for each in result.shared}
        refused = {(*a, *b, rule) for _, result in state.expected for (a, b), rule in result.refused.items()}
        assert state.conflicts == shared | refused
    rules = {"shared_identifier", "key_conflict", "weak_link", "name_conflict", "lost_value", "limit", "override"}
    assert {conflict[-1] for state in history for conflict in state.conflicts} == rules


def test_an_event_belongs_to_its_anchor_or_to_who_held_its_device(history):
    for state in history:
        owners = {each: entity_id for entity_id, members in state.entities.items() for each in members}
        assert state.participants == {
            (record.event_id, owners[anchor])
            for records, result in state.expected
            for record, anchor in zip(records, result.owners, strict=True)
        }


def test_full_refresh_changes_nothing(history):
    before, after = history[-2:]
    assert (after.entities, after.aliases, after.log) == (before.entities, before.aliases, before.log)


def test_an_id_changes_only_through_a_logged_merge_or_split(history):
    for run, (before, after) in enumerate(pairwise(history), 2):
        logged = {(new, old) for at, action, new, old in after.log if at == run and action in ("merge", "split")}
        owners = {each: entity_id for entity_id, members in after.entities.items() for each in members}
        moves = {(owners[each], old) for old, members in before.entities.items() for each in members & owners.keys()}
        assert {(new, old) for new, old in moves if new != old} <= logged
        assert before.log <= after.log


def test_an_entity_that_neither_merges_nor_splits_keeps_its_id(history):
    for before, after in pairwise(history):
        ids = {members: entity_id for entity_id, members in after.entities.items()}
        assert all(ids.get(members, old) == old for old, members in before.entities.items())


def test_every_retired_id_leads_to_a_live_entity_or_is_logged_as_gone(history):
    issued = set()
    for state in history:
        issued |= state.entities.keys()
        gone = set()
        for _, action, entity_id, previous in sorted(state.log, key=lambda entry: (entry[0], entry[1] == "retirement")):
            gone = gone | {entity_id} if action == "retirement" else gone - {entity_id, previous}
        assert set(state.aliases.values()) <= state.entities.keys()
        assert not state.aliases.keys() & state.entities.keys()
        assert issued - state.entities.keys() - state.aliases.keys() == gone
        assert {entity_id for _, action, entity_id, _ in state.log if action == "birth"} == issued


def test_no_id_passes_from_one_user_to_another(history):
    users = {}
    for state in history:
        for entity_id, members in state.entities.items():
            if now := {each for each in members if each[0] == "user_id"}:
                assert now & users.get(entity_id, now), (entity_id, members, users[entity_id])
                users[entity_id] = now | users.get(entity_id, now)
