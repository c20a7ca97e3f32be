"""When a later file says something else, whole builds follow it."""

import pytest

from nexus_assets import Nexus

CONTACTS = {"contact": {"type": "person", "identifiers": {"crm_id": "id"}, "traits": {"name": "name"}}}
BUYERS = """
    select event_id[-1], identifier_value from entity_participants
    inner join entity_identifiers_to_entity_id using (entity_id) order by all
"""


def mapped(project, **mapping):
    return project.configure(sources=[{"name": "crm", "mappings": [{"files": "in/*", **mapping}]}])


def test_the_later_date_in_a_name_wins_even_when_a_new_file_changes_how_dates_are_read(project):
    mapped(project, entities=CONTACTS)
    project.write("in/c_01-03-2025.csv", "id,name\n1,March\n").write("in/c_02-01-2025.csv", "id,name\n1,January\n")
    assert "disagree" in project.build().outcome.account
    project.write("in/c_15-12-2024.csv", "id,name\n2,\n").build()
    assert (project.value("select max(name) from entities"), project.outcome.notes) == ("March", ())


def test_the_build_names_files_that_disagree_in_no_order_and_files_that_are_not_utf8(project):
    mapped(project, entities=CONTACTS).write("in/other.csv", "id,name\n2,Bo\n")
    project.write("in/new.csv", "id,name\n1,Jiří Dvořák\n".encode("cp1250")).write("in/old.csv", "id,name\n1,Jiri\n")
    encoding, order = project.build().outcome.notes
    assert encoding.startswith("Not UTF-8: in/new.csv (Windows-1250).")
    assert "nothing says which is the later: in/new.csv, in/old.csv." in order


def test_an_order_that_is_exported_again_has_its_new_customer_alone(project):
    buyer = {"customer": {"type": "person", "identifiers": {"crm_id": "customer"}}}
    mapped(project, event={"name": "order placed", "id": "order"}, entities=buyer)
    project.write("in/march.csv", "order,customer\n1,ann\n2,cy\n").build()
    project.write("in/april part 1.csv", "order,customer\n1,bo\n3,di\n")
    project.write("in/april part 2.csv", "order,customer\n3,ed\n")
    assert project.build().rows(BUYERS) == [("1", "bo"), ("2", "cy"), ("3", "di"), ("3", "ed")]
    assert [Nexus().events(customer).total for customer in ("ann", "bo")] == [0, 1]
    (project.root / "in/april part 1.csv").unlink()
    assert project.build().rows(BUYERS) == [("1", "ann"), ("2", "cy"), ("3", "ed")]


@pytest.mark.slow
def test_a_later_calendar_cancels_a_meeting_until_it_is_removed(project):
    meeting = "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:m\nDTSTART:20240301T100000Z\n{}\nEND:VEVENT\nEND:VCALENDAR\n"
    project.configure(sources=[{"name": "calendar", "connector": "google_calendar", "files": "*.ics"}])
    project.write("march.ics", meeting.format("ATTENDEE:mailto:ann@gmail.com")).build()
    project.write("april.ics", meeting.format("STATUS:CANCELLED"))
    assert project.build().value("select count(*) from events") == 0
    (project.root / "april.ics").unlink()
    assert project.build().value("select count(*) from entity_participants") == 1
