"""A plan says what the build then does, and changes nothing."""

from collections import Counter

import pytest

from nexus_assets.config.project import load_project
from nexus_assets.runtime.build import preview
from nexus_assets_tests.runtime.test_incremental import History

NOT_TRAITS = {"entity_id", "entity_type", "first_seen_at", "last_updated_at", "primary_source"}


def files(project):
    return {path: path.read_bytes() for path in project.root.rglob("*") if path.is_file()}


def results(project):
    with project.connect() as db:
        entities = {row["entity_id"]: row for row in db.sql("from entities").to_arrow_table().to_pylist()}
        active = "select entity_a_id, entity_b_id, relationship_type from relationships where is_active"
        log = db.sql("from resolution_log").fetchall()
        return entities, set(db.sql(active).fetchall()), set(log)


def differences(before, after):
    """What a user would count, from copies of the result tables."""
    (old, old_pairs, old_log), (new, new_pairs, new_log) = before, after
    found = Counter((kind, f"{action}s") for _, _, action, kind, *_ in new_log - old_log)
    found.update((row["entity_type"], "growth") for row in new.values())
    found.subtract((row["entity_type"], "growth") for row in old.values())
    found.update((kind, "begun") for *_, kind in new_pairs - old_pairs)
    found.update((kind, "ended") for *_, kind in old_pairs - new_pairs)
    for entity_id in old.keys() & new.keys():
        was, now = old[entity_id], new[entity_id]
        for name in (was.keys() | now.keys()) - NOT_TRAITS:
            found[now["entity_type"], "changed", name] += was.get(name) != now.get(name)
            found[now["entity_type"], "emptied", name] += was.get(name) is not None and now.get(name) is None
    return {key: count for key, count in found.items() if count}


def claims(changes):
    found = {}
    for kind, each in changes.entities.items():
        found |= {(kind, f"{action}s"): count for action, count in each.events.items()}
        found[kind, "growth"] = each.after - each.before
        found |= {(kind, "changed", name): count for name, count in each.traits.items()}
        found |= {(kind, "emptied", name): count for name, count in each.emptied_traits.items()}
    for kind, each in changes.relationships.items():
        found |= {(kind, "begun"): each.begun, (kind, "ended"): each.ended}
    return {key: count for key, count in found.items() if count}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_a_plan_changes_no_file_and_equals_what_the_build_then_does(project, seed):
    history = History(project, seed)
    project.configure(relationship_types={"membership": {"exclusive": "a"}} if seed else {})
    planned = preview(load_project(project.root))
    assert not (project.root / "nexus.duckdb").exists()
    assert claims(planned.changes) == differences(({}, set(), set()), results(project.build()))
    # An erasure is published at once, so there is nothing left of it to plan.
    for change in (each for each in history.changes() if each != history.erase):
        change()
        before, unchanged = results(project), files(project)
        planned = preview(load_project(project.root))
        assert files(project) == unchanged

        outcome = project.build(accept=planned.is_held).outcome
        after = results(project)
        assert claims(planned.changes) == differences(before, after)
        assert not outcome.steps or (outcome.entry.changes, outcome.entry.holds) == (planned.changes, planned.holds)
        for example in planned.examples:
            assert {each.entity_id for each in example.before} <= before[0].keys()
            assert {each.entity_id for each in example.after} <= after[0].keys()
