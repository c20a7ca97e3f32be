"""The ledger says what each run did, and holds no value from the data."""

import pytest

from nexus_assets.config.project import load_project
from nexus_assets.errors import NexusError
from nexus_assets.runtime.ledger import published_entry, unpublished_entry
from nexus_assets_tests.projects import record, trait


def published(project):
    with project.connect() as db:
        return published_entry(db)


def test_a_run_gives_new_versions_to_what_it_changed_and_to_nothing_else(project):
    project.put(record("user_id:1"), record("domain:x.org")).put(record("user_id:2"), source="crm").build()
    first = published(project)
    second = published(project.put(trait("user_id:2", "name", "Ann"), source="crm", file="2").build())

    changed = {name for name, state in second.assets.items() if state.version != first.assets[name].version}
    assert changed >= {"sources.crm", "entity_traits", "entities"}
    assert changed.isdisjoint({"sources.app", "events", "entity_identifiers"})
    assert (second.run_id, second.reasons, second.inputs_read) == (2, ("inputs changed",), 1)
    assert second.assets["entities"].rows == {"person": 2, "group": 1}
    assert second.assets["resolved_entity_traits"].rows == {"person": 1}


def test_a_failed_run_is_recorded_without_values_until_a_run_succeeds(project):
    project.put(record("email:ann@x.org")).build()
    project.write("models/bad.sql", "select identifier_value::integer as number from resolved_entity_identifiers")
    with pytest.raises(NexusError, match=r"ann@x\.org"):
        project.build()
    failed = unpublished_entry(load_project())
    assert (failed.run_id, failed.outcome, failed.error) == (2, "failed", "models/bad.sql, line 1: Conversion Error: …")
    assert published(project).run_id == 1

    (project.root / "models/bad.sql").unlink()
    assert project.build().outcome.steps == ()
    assert unpublished_entry(load_project()) is None
