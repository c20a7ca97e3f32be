"""Which builds are held, and what a hold says."""

import json
import random

import pytest

from nexus_assets.errors import NexusError
from nexus_assets_tests.holds.crm import HEADER, MONDAY, TUESDAY, WEDNESDAY, built, contacts, held, source
from nexus_assets_tests.projects import record


@pytest.mark.slow
def test_a_snapshot_that_loses_most_of_its_rows_is_held_until_it_is_mended(project):
    built(project)
    assert held(project.write(TUESDAY, HEADER)) == [("rows_lost", TUESDAY, 100, 100)]
    assert f"{TUESDAY} gives 0 rows, and replaces {MONDAY}, which gave 100." in project.error
    assert held(project.write(TUESDAY, contacts(range(10)))) == [("rows_lost", TUESDAY, 90, 100)]

    # A good one after it does not hide it, since the gap would stay in the history.
    assert held(project.write(WEDNESDAY, contacts(range(100)))) == [("rows_lost", TUESDAY, 90, 100)]
    assert project.write(TUESDAY, contacts(range(50))).build().outcome.entry.holds == ()


def test_a_snapshot_is_compared_with_the_last_one_even_if_that_is_deleted(project):
    built(project, 3).root.joinpath(MONDAY).unlink()
    assert held(project.write(TUESDAY, HEADER)) == [("rows_lost", TUESDAY, 3, 3)]


@pytest.mark.slow
def test_a_snapshot_may_come_in_parts_of_any_size_and_old_ones_may_be_tidied_away(project):
    built(project)
    project.write("crm/a_2025-01-07.csv", contacts(range(95))).write("crm/b_2025-01-07.csv", contacts(range(95, 100)))
    project.write(WEDNESDAY, contacts(range(100))).build()
    for path in (MONDAY, "crm/a_2025-01-07.csv", "crm/b_2025-01-07.csv"):
        (project.root / path).unlink()
    assert project.build().outcome.entry.inputs_removed == 3


@pytest.mark.slow
@pytest.mark.parametrize("content", ["[]", '{"error": "rate limited"}', ""])
def test_a_json_snapshot_without_rows_is_never_published(project, content):
    rows = [dict(zip(HEADER.split(","), row.split(","), strict=True)) for row in contacts(range(3)).split("\n")[1:-1]]
    project.configure(sources=[source()]).write("crm/2025-01-06.json", json.dumps(rows)).build()
    with pytest.raises(NexusError, match=r"crm/2025-01-07\.json"):
        project.write("crm/2025-01-07.json", content).build()
    assert project.value("select count(*) from relationships where is_active") == 3


@pytest.mark.slow
def test_a_file_that_is_cut_short_in_place_is_held_unless_few_rows_go(project):
    built(project, 49, snapshot=False).configure(hold_when={"ids_changed": False})
    assert held(project.write(MONDAY, contacts(range(24)))) == [("rows_lost", MONDAY, 25, 49)]
    assert f"{MONDAY} gives 24 rows, in place of 49." in project.error
    project.write(MONDAY, contacts(range(25))).build().write(MONDAY, contacts(range(6))).build()
    assert held(project.write(MONDAY, HEADER)) == [("rows_lost", MONDAY, 6, 6)]


@pytest.mark.slow
def test_a_source_that_loses_most_of_its_files_or_is_filtered_is_held_but_a_renamed_one_is_not(project):
    project.configure(sources=[source(snapshot=False)], hold_when={"ids_changed": False})
    project.write(MONDAY, contacts(range(60))).write(TUESDAY, contacts(range(60, 100))).build()
    project.configure(sources=[source(name="sales", snapshot=False)]).build()

    project.configure(sources=[source(name="sales", snapshot=False, where="firm = 'f1.example'")])
    assert held(project) == [("rows_lost", MONDAY, 48, 60), ("rows_lost", TUESDAY, 32, 40)]
    assert "Changed in nexus.yaml: sources.sales.mappings[0].where." in project.error

    project.configure(sources=[source(name="sales", snapshot=False)]).root.joinpath(MONDAY).unlink()
    assert held(project) == [("rows_lost", "sales", 60, 100)]
    assert f"source sales goes from 100 to 40 rows: {MONDAY} removed (60 rows)." in project.error


def test_tables_and_connectors_are_counted_too(project):
    calls = [json.dumps({"type": "page", "anonymousId": f"c{n}", "timestamp": "2025-01-01"}) for n in range(30)]
    project.configure(sources=[{"name": "site", "connector": "segment", "files": "calls.jsonl"}])
    project.write("calls.jsonl", "\n".join(calls)).put(*(record(f"anonymous_id:a{n}") for n in range(40))).build()
    project.write("calls.jsonl", calls[0]).put(record("anonymous_id:a1"))
    project.put(*(record(f"{kind}:x{n}") for n in range(15) for kind in ("email", "phone", "user_id")), file="2")
    assert held(project) == [
        ("rows_lost", "app/entity_identifiers/1.csv", 39, 40),
        ("rows_lost", "calls.jsonl", 29, 30),
        ("rows_rejected", "app/entity_identifiers/2.csv", 30, 45),
    ]


@pytest.mark.slow
def test_a_file_that_is_mostly_rejected_is_held_each_time_but_not_when_it_is_read_again(project):
    built(project, 40)
    assert held(project.write(TUESDAY, contacts(range(40), email="Contact {}"))) == [("rows_rejected", TUESDAY, 40, 40)]
    assert f"{TUESDAY} has 40 of 40 rows rejected (email: not a valid email)." in project.error
    project.build(accept=True).build(full_refresh=True)
    assert held(project.write(WEDNESDAY, contacts(range(40), email="null"))) == [("rows_rejected", WEDNESDAY, 40, 40)]


@pytest.mark.slow
def test_a_column_that_has_always_been_unusable_holds_nothing_until_a_setting_spoils_a_good_one(project):
    project.configure(sources=[source()]).write(MONDAY, contacts(range(40), phone="n/a")).build()
    project.write(TUESDAY, contacts(range(41), phone="n/a")).build()
    project.configure(identifiers={"crm_id": {"normalize": "email"}}, hold_when={"ids_changed": False})
    assert held(project) == [("rows_rejected", MONDAY, 40, 40), ("rows_rejected", TUESDAY, 41, 41)]
    assert "Changed in nexus.yaml: identifiers.crm_id.normalize." in project.error


@pytest.mark.slow
def test_an_edit_that_takes_635_people_to_327_is_held_and_so_is_undoing_it(project):
    def people(**identifiers):
        entities = {"contact": {"type": "person", "identifiers": {"crm_id": "id", **identifiers}}}
        return project.configure(sources=[{"name": "crm", "mappings": [{"files": "crm/*", "entities": entities}]}])

    people().write(MONDAY, "id,home\n" + "".join(f"k{n},h{n % 327}\n" for n in range(635))).build()
    assert held(people(home_id="home")) == [("ids_changed", "person", 308, 635)]
    assert "308 merged into another. Behind it: nexus.yaml: sources.crm.mappings[0].entities.contact" in project.error
    assert project.build(accept=True).value("select count(*) from entities") == 327
    assert held(people()) == [("ids_changed", "person", 308, 327)]
    assert "308 of 327 person ids change: 308 split." in project.error


def test_a_file_that_merges_many_is_named_and_anonymous_visitors_do_not_count(project):
    visitors = [record(f"anonymous_id:c{n}", at="2025-01-02") for n in range(100)]
    project.put(*visitors, *(record(f"email:e{n}@x.org", at="2025-01-01") for n in range(50))).build()
    project.put(*(record(f"anonymous_id:c{n}", f"email:e{n // 2}@x.org") for n in range(100)), file="2").build()
    project.put(record("user_id:other"), file="3")
    project.put(*(record(f"user_id:u{n // 2}", f"email:e{n}@x.org") for n in range(50)), file="4")
    assert held(project) == [("ids_changed", "person", 25, 50)]
    assert "Behind it: app/entity_identifiers/4.csv." in project.error


@pytest.mark.slow
def test_accepting_covers_the_change_that_was_held_and_no_other(project):
    built(project).write(TUESDAY, contacts(range(45)))
    held(project)
    assert held(project.write(TUESDAY, contacts(range(40))), accept=True) == [("rows_lost", TUESDAY, 60, 100)]
    assert "did not cover it" in project.error
    assert [hold.count for hold in project.build(accept=True).outcome.entry.holds] == [60]
    assert held(project.write(WEDNESDAY, contacts(range(10)))) == [("rows_lost", WEDNESDAY, 30, 40)]


def test_a_limit_can_be_moved_or_switched_off(project):
    built(project).write(TUESDAY, contacts(range(80)))
    assert held(project.configure(hold_when={"rows_lost": 0})) == [("rows_lost", TUESDAY, 20, 100)]
    project.configure(hold_when={"rows_lost": False}).write(TUESDAY, HEADER).build()
    for wrong in (50, "half", True):
        with pytest.raises(NexusError, match=r"hold_when.rows_lost: give a share from 0 to 1"):
            project.configure(hold_when={"rows_lost": wrong}).build()


@pytest.mark.slow
def test_thirty_ordinary_days_of_a_growing_product_and_of_crm_snapshots_are_never_held(project):
    chance, site = random.Random(1), {"name": "site", "connector": "segment", "files": "site/*.jsonl"}
    project.configure(sources=[source(), site])
    devices, users, customers = [], [], list(range(60))
    for day in range(1, 31):
        calls = []
        for _ in range(10 + 4 * day):
            devices.append(f"c{len(devices)}")
            calls.append({"type": "page", "anonymousId": devices[-1]})
        for device in chance.sample(devices, 5 + day):
            if not users or chance.random() < 0.5:
                users.append(len(users))
            user = chance.choice(users[-20:])
            traits = {"email": f"c{user}@firm.example", "phone": chance.choice(["n/a", None, None])}
            calls.append({"type": "identify", "anonymousId": device, "userId": f"u{user}", "traits": traits})
        # Weekends are quiet.
        calls = calls if day % 7 > 1 else chance.sample(calls, len(calls) // 5)
        lines = (json.dumps(call | {"timestamp": f"2025-01-{day:02}T12:00:00Z"}) for call in calls)
        project.write(f"site/{day}.jsonl", "\n".join(lines))
        customers = [each for each in customers if chance.random() > 0.02] + [1000 + 5 * day + n for n in range(5)]
        project.write(f"crm/2025-01-{day:02}.csv", contacts(customers, phone="-"))
        for old in range(1, day - 1) if day % 7 == 0 else ():
            (project.root / f"crm/2025-01-{old:02}.csv").unlink(missing_ok=True)
        project.build()
    assert project.value("select count(*) from resolution_log where action = 'merge'") > 100
    assert project.value("select count(*) from relationships where not is_active") > 0
