"""A shop erases Ann, who is contact 17. Each test starts from the same erasure, and later builds must keep to it."""

import json
import shutil

import duckdb
import pytest
import yaml

from nexus_assets import Nexus
from nexus_assets.errors import NexusError
from nexus_assets_tests.erasure.searching import erased, nexus, traces
from nexus_assets_tests.erasure.test_erase import HEADER
from nexus_assets_tests.projects import Folder
from nexus_assets_tests.runtime.test_incremental import assert_equals_a_fresh_build

CONFIG = """
entity_types: [person, group]
phone_region: US
traits: {birth_date: {type: date}}
sources:
  - name: crm
    mappings:
      - files: contacts/*.csv
        occurred_at: at
        entities:
          contact:
            type: person
            identifiers: {contact_id: id, email: email, phone: phone}
            traits: {name: name, birth_date: born, referrer: referrer}
      - files: notes/*.csv
        occurred_at: at
        event: {name: note, id: id, description: text, properties: {text: text}}
        entities:
          author: {type: person, identifiers: {contact_id: author}}
          reader: {type: person, identifiers: {contact_id: reader}}
          firm: {type: group, identifiers: {group_id: firm}, traits: {plan: plan}}
"""
CONTACTS = "id,email,phone,name,born,referrer,at\n"
NOTES = "id,at,author,reader,firm,plan,text\n"
HERS = [
    "ann@acme.example",
    "ann%40",
    "555-0142",
    "5550142",
    "Annika",
    "Quill",
    "31st of Smarch",
    "Larch Lane",
    "soonish",
]


def shop(root):
    project = Folder(root).write("nexus.yaml", CONFIG)
    project.write(
        "contacts/1.csv",
        f"{CONTACTS}17,ann@acme.example,202-555-0142,Annika Quill,31st of Smarch,,soonish\n"
        "18,bo@acme.example,,Bo Reed,the 45th,ANN@acme.example,2024-01-01\n"
        "19,cy@acme.example,,Cy Dunn,,,2024-01-01\n",
    )
    return project.write(
        "notes/1.csv",
        f"{NOTES}order,2024-02-01,17,,g1,gold,Ship to 4 Larch Lane\n"
        "to self,2024-02-02,17,17,,,Larch Lane key\n"
        'from-17,2024-02-03,17,18,,,"Annika (17), (202) 555-0142, /u?e=ann%40acme.example\n'
        'ann@acme.example, bo@acme.example"\n'
        "about ann@acme.example,2024-02-04,18,19,,,Order 17 is for ann@acme.example\n",
    )


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    project = shop(tmp_path_factory.mktemp("shop") / "shop").build()
    assert traces(project, HERS) == HERS
    project.before = (project.root / "nexus.duckdb").read_bytes()
    project.output = erased(project, "contact_id:17")
    return project


@pytest.fixture
def later(first, tmp_path):
    project = Folder(tmp_path / "later")
    shutil.copytree(first.root, project.root, dirs_exist_ok=True)
    return project


def notes(project):
    return project.rows("select event_id, event_description, properties from events order by occurred_at")


def edit_config(project, old, new):
    return project.write("nexus.yaml", (project.root / "nexus.yaml").read_text().replace(old, new))


def test_nothing_is_left_and_the_command_says_so(first):
    assert traces(first, HERS) == []
    assert "Erased. A search of the results found nothing left of them." in first.output
    assert "events         2, and their part in 1 that others keep" in first.output


def test_an_event_goes_unless_another_person_took_part_and_the_firm_keeps_its_data(first):
    assert len(notes(first)) == 2
    assert first.rows("select plan, first_seen_at::date::text from entities where entity_type = 'group'") == [
        ("gold", "2024-02-01")
    ]
    assert first.value("select count(*) from entity_participants anti join events using (event_id)") == 0


def test_an_event_that_stays_loses_her_values_and_keeps_other_peoples(first):
    (shared_id, shared, properties), (other_id, other, _) = notes(first)
    assert shared == "[erased] ([erased]), [erased], /u?e=[erased]\n[erased], bo@acme.example"
    assert json.loads(properties) == {"text": shared}
    assert other == "Order 17 is for [erased]"
    assert shared_id.startswith("erased:")
    assert other_id.startswith("erased:")
    assert dict(first.rows("select event_id, count(*) from entity_participants group by 1")) == {
        shared_id: 1,
        other_id: 2,
    }


def test_only_her_rejections_go(first):
    assert first.rows("select value from rejected_rows") == [("the 45th",)]


def test_the_erasure_reads_no_file_and_equals_a_build_from_nothing(first, tmp_path):
    assert first.build().outcome.entry.inputs_read == 0
    assert_equals_a_fresh_build(first, tmp_path / "fresh")


@pytest.mark.slow
def test_a_second_erasure_takes_the_event_that_the_first_left(later, tmp_path):
    erased(later, "contact_id:18")
    assert [text for _, text, _ in notes(later)] == ["Order 17 is for [erased]"]
    assert_equals_a_fresh_build(later, tmp_path / "fresh")


def test_erasing_a_firm_leaves_its_customers_their_orders(tmp_path):
    project = shop(tmp_path / "shop")
    erased(project, "group_id:g1")
    assert len(notes(project)) == 4


@pytest.mark.slow
def test_an_order_that_changed_hands_goes_with_its_present_customer_only(tmp_path):
    project = shop(tmp_path / "shop").write(
        "notes/2.csv", f"{NOTES}order,2024-02-01,19,,,,To Cy\nmoved,2024-02-06,18,,,,\n"
    )
    project.write("notes/3.csv", f"{NOTES}moved,2024-02-06,17,,,,Larch Lane again\n")
    erased(project, "contact_id:17")
    assert traces(project, HERS) == []
    assert [(name, text) for name, text, _ in notes(project) if "erased" not in name] == [("crm:note:order", "To Cy")]


def test_a_new_record_with_her_address_is_counted_without_its_values(later):
    later.write("contacts/2.csv", f"{CONTACTS}94,ann@acme.example,,Nova Quill,,,2024-03-01\n").build()
    dropped = "select file, value, entity_type from rejected_rows where reason = 'erased'"
    assert later.rows(dropped) == [("contacts/2.csv", None, "person")]
    assert traces(later, [*HERS, "Nova"]) == []


@pytest.mark.slow
def test_an_identifier_tied_to_her_only_later_goes_too_unless_it_is_someone_elses(later, tmp_path):
    later.write("contacts/2.csv", f"{CONTACTS},aq@home.example,,Nika,,,2024-03-01\n")
    stranger = later.build().ids()["email:aq@home.example"]
    later.write("contacts/3.csv", f"{CONTACTS}17,aq@home.example,,,,,2024-03-02\n17,cy@acme.example,,,,,2024-03-02\n")
    later.build(entity_types=["group"]).build()
    assert traces(later, ["aq@home", "Nika", stranger]) == []
    assert later.groups() == [
        "contact_id:18 email:bo@acme.example",
        "contact_id:19 email:cy@acme.example",
        "group_id:g1",
    ]

    later.write("contacts/4.csv", f"{CONTACTS},aq@home.example,,Nika,,,2024-03-03\n").build()
    assert traces(later, ["aq@home", "Nika"]) == []
    assert_equals_a_fresh_build(later, tmp_path / "fresh")


@pytest.mark.slow
def test_a_lost_or_outdated_list_is_put_back(later):
    file = later.root / "suppressions.json"
    listed = file.read_bytes()
    file.unlink()
    assert "Run `nexus build` first" in nexus(later, "plan").output
    assert "the warehouse has put back" in nexus(later, "build", "--full-refresh").output
    assert (traces(later, HERS), file.read_bytes()) == ([], listed)

    erased(later, "contact_id:19")
    later.write("suppressions.json", listed).build(full_refresh=True)
    assert "contact_id:19" not in later.ids()


def test_another_projects_list_stops_the_build(later):
    later.write("suppressions.json", json.dumps({"salt": "0" * 64, "hashes": {}}))
    with pytest.raises(NexusError, match="is another list"):
        later.build()


def test_renaming_her_only_identifier_type_stops_the_build_until_it_is_declared(later):
    edit_config(later, "contact_id", "crm_id")
    with pytest.raises(NexusError, match=r"^notes/1.csv: .*renamed_from"):
        edit_config(later, "{crm_id: id, email: email, phone: phone}", "{email: email}").build(accept=True)
    edit_config(later, "sources:", "identifiers: {crm_id: {renamed_from: contact_id}}\nsources:").build(accept=True)
    assert (traces(later, HERS), len(notes(later))) == ([], 2)


def test_she_stays_out_under_new_names_for_her_entity_type_and_her_address(later):
    (later.root / "nexus.duckdb").unlink()
    edit_config(edit_config(later, "person", "customer"), "email: email", "mailbox: email").build()
    assert (traces(later, HERS), len(notes(later))) == ([], 2)


@pytest.mark.slow
def test_a_new_source_with_its_own_17_is_no_rename(later):
    config = yaml.safe_load(CONFIG)
    member = {"member": {"type": "person", "identifiers": {"member_no": "no"}}}
    config["sources"].append({"name": "club", "mappings": [{"files": "club.csv", "entities": member}]})
    later.build().write("club.csv", "no\n17\n").write("nexus.yaml", yaml.safe_dump(config))
    assert "member_no:17" in later.build().ids()


def test_no_command_answers_while_an_erasure_is_unfinished(first, later, tmp_path):
    later.write("nexus.duckdb", first.before)
    for command in (["lookup", "contact_id:17"], ["search", "Annika"], ["export", str(tmp_path / "out")], ["plan"]):
        result = nexus(later, *command)
        assert (result.exit_code, "`nexus build`" in result.output, "Annika" in result.output) == (1, True, False)
    with pytest.raises(NexusError, match="lists someone whom the results still hold"):
        Nexus(later.root).counts()
    assert traces(later.build(), HERS) == []


def test_a_build_that_fails_still_finishes_an_erasure_and_delivers_it(first, later):
    listed = (later.root / "suppressions.json").read_bytes()
    (later.root / "suppressions.json").unlink()
    edit_config(later, "sources:", "destinations: [{name: lake, files: lake}]\nsources:")
    assert nexus(later.write("nexus.duckdb", first.before), "deliver").exit_code == 0
    names = f"select name from '{later.root}/lake/entities.parquet' where name is not null order by 1"
    assert len(duckdb.sql(names).fetchall()) == 3
    later.write("suppressions.json", listed).write("contacts/2.csv", "wrong\nheader\n")
    assert nexus(later, "build").exit_code == 1
    assert duckdb.sql(names).fetchall() == [("Bo Reed",), ("Cy Dunn",)]


@pytest.mark.slow
def test_her_decisions_go_and_her_values_leave_the_notes_of_others(tmp_path):
    project = shop(tmp_path / "shop").write(
        "overrides.csv",
        f"{HEADER}separate,person,contact_id,17,contact_id,18,Annika is not Bo\n"
        "separate,person,contact_id,18,contact_id,19,Annika Quill (ann@acme.example) says so\n",
    )
    assert "found nothing left" in erased(project, "contact_id:17")
    assert project.rows("select note from work.overrides") == [("[erased] ([erased]) says so",)]
    assert traces(project, HERS) == []


def test_it_names_what_it_could_not_clean(tmp_path):
    project = shop(tmp_path / "shop").write("nexus.yaml", f"# Ask ann@acme.example\n{CONFIG}")
    project.write("notes/for ann@acme.example .csv", f"{NOTES}other,2024-02-05,19,,,,Annika Quill called\n").build()
    with duckdb.connect(project.root / "nexus.duckdb") as db:
        db.execute("create table mine as select name from entities; create table totals (n int)")
    listed = erased(project, "contact_id:17").split("these were not cleaned:\n")[1].split("\nKeep")[0]
    assert {
        "events: a value of theirs is in event_description, properties",
        "mine: a table that Nexus did not make, and a value of theirs is in name",
        "nexus.yaml: a value of theirs is on line 1",
        "totals: a table that Nexus did not make",
        "work.inputs: a value of theirs is in path",
    } <= set(map(str.strip, listed.splitlines()))


@pytest.mark.parametrize(
    "change", ["empty file", *(pytest.param(each, marks=pytest.mark.slow) for each in ("config", "broken file"))]
)
def test_an_erasure_passes_a_change_that_is_held_or_fails_and_does_not_publish_it(tmp_path, change):
    project = shop(tmp_path / "shop")
    project.write("contacts/2.csv", CONTACTS + "".join(f"c{n},,,,,,\n" for n in range(40)))
    others = {name: each for name, each in project.build().ids().items() if each != project.ids()["contact_id:17"]}
    if change == "config":
        edit_config(project, "contact_id", "crm_id")
    else:
        project.write("contacts/2.csv", CONTACTS if change == "empty file" else "wrong\nheader\n")
    assert erased(project, "ann@acme.example").count("The other changes are not published") == 1
    assert (project.ids(), traces(project, HERS)) == (others, [])
    assert nexus(project, "status").exit_code == 1
