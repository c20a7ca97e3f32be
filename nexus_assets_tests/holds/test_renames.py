"""Renaming an identifier type."""

import pytest

from nexus_assets.errors import NexusError
from nexus_assets_tests.holds.crm import MONDAY, contacts, held, nexus, source
from nexus_assets_tests.projects import record

RENAMED = {"contact_id": {"renamed_from": "crm_id"}}


def by_value(project):
    return {label.partition(":")[2]: entity_id for label, entity_id in project.ids().items()}


@pytest.mark.slow
def test_a_rename_that_retires_a_third_of_the_ids_is_held_and_renamed_from_keeps_them(project):
    def export(without_email):
        project.write(MONDAY, contacts(range(60)) + contacts(without_email, email="").partition("\n")[2])

    export(range(60, 93))
    project.configure(sources=[source()]).build()
    assert nexus("merge", "crm_id:k60", "crm_id:k61").exit_code == 0
    before = by_value(project)
    export(range(60, 92))
    project.build().configure(sources=[source("contact_id")])
    [(rule, place, count, total)] = held(project)
    assert (rule, place, count >= 31, total) == ("ids_changed", "person", True, 91)
    assert "`identifiers: {contact_id: {renamed_from: crm_id}}` keeps the ids" in project.error

    assert project.configure(identifiers=RENAMED).build().outcome.entry.changes.entities == {}
    # One that was away during the rename returns with its id.
    export(range(60, 93))
    assert by_value(project.build()) == before
    assert "contact_id:k60" in project.ids()


def test_renaming_a_type_to_one_that_has_the_same_value_merges_the_two(project):
    before = project.put(record("crm_id:1"), record("contact_id:1"), record("crm_id:2")).build().ids()
    project.put(record("contact_id:1"), record("contact_id:2")).configure(identifiers=RENAMED).build()
    assert project.ids()["contact_id:2"] == before["crm_id:2"]
    [aliased] = project.rows("select * from entity_id_aliases")
    assert {before["crm_id:1"], before["contact_id:1"]} <= set(aliased)


def test_a_source_that_still_gives_the_former_name_is_refused(project):
    project.put(record("crm_id:1")).configure(identifiers=RENAMED)
    with pytest.raises(NexusError, match="crm_id: a source still gives this identifier type"):
        project.build()
    project.configure(identifiers=RENAMED | {"other_id": {"renamed_from": "crm_id"}})
    with pytest.raises(NexusError, match="crm_id cannot be renamed both to contact_id and to other_id"):
        project.build()
