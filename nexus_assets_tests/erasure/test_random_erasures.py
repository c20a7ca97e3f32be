"""One entity is erased from each of many random worlds."""

from random import Random

import pytest

from nexus_assets.config.project import load_project
from nexus_assets.engines.access import open_results
from nexus_assets.runtime.erasure.finding import plan_erasure, record_erasure
from nexus_assets_tests.identity.reference import resolve
from nexus_assets_tests.identity.worlds import ENTITY_TYPES, RULES, SEEDS, entities, random_records
from nexus_assets_tests.projects import Folder, event, trait


def rows_of(random, record):
    """With an event, and a trait that names any one of the record's identifiers."""
    kind, value = random.choice(sorted(record.members))
    described = trait(f"{record.entity_type}/{kind}:{value}", "seen", record.event_id, event=record.event_id)
    return [*record.rows(), *event(record.event_id, record.time), *described]


def groups_left(world, kept):
    """As if the erased records had never been, except that what they shared stays shared."""
    rules = RULES[world[0].entity_type]
    shared = resolve(world, rules).shared
    used = {member for each in world if each.event_id not in kept for member in each.members}
    left = [each for each in world if each.event_id in kept]
    return resolve(left, rules, still_shared=shared & used).groups


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_erasure_takes_all_of_an_entitys_events_and_nobody_elses(tmp_path, seed):
    random, project = Random(seed), Folder(tmp_path).configure(entity_types=ENTITY_TYPES)
    worlds = [random_records(random, world, 14) for world in range(300)]
    project.put(*(rows_of(random, record) for world in worlds for record in world)).build()
    owners = dict(project.rows("select event_id, entity_id from entity_participants"))
    chosen = {owners[world[0].event_id] for world in worlds}

    with open_results(loaded := load_project(tmp_path)) as db:
        erasure = plan_erasure(db, loaded, [(entity_id, None) for entity_id in chosen])
    record_erasure(loaded, erasure)
    project.build()

    kept = {event_id for event_id, owner in owners.items() if owner not in chosen}
    assert {each for (each,) in project.rows("select event_id from events")} == kept
    assert {each for (each,) in project.rows("select trait_value from entity_traits where trait_name = 'seen'")} == kept
    assert set(entities(project).values()) == {group for world in worlds for group in groups_left(world, kept)}
    assert not chosen & {each for (each,) in project.rows("select entity_id from resolution_log")}
