"""Ann is erased. She shares a device with Bo, an office phone with three colleagues, and a meeting."""

import shutil
from dataclasses import dataclass

import pytest

from nexus_assets.errors import NexusError
from nexus_assets_tests.erasure.searching import nexus, traces
from nexus_assets_tests.projects import Folder, declaration, event, record, touchpoint, trait

T1, T2, T3 = "2024-01-01", "2024-02-01", "2024-03-01"
ANN, EMAIL, BO = "user_id:annika-77", "email:annika@quill.example", "user_id:bo"
TABLET, PHONE = "anonymous_id:a-tablet", "phone:+12025550142"
HER_VALUES = ["annika", "Annika", "ANNIKA", "her-laptop", "Quillfeather", "her-visit", "her-login", "her-click"]
HEADER = "action,entity_type,identifier_type_a,identifier_value_a,identifier_type_b,identifier_value_b,note\n"


def participants(project):
    return set(project.rows("select event_id, entity_id from entity_participants"))


def events(project):
    return {event_id for (event_id,) in project.rows("select event_id from events")}


def copy(project, folder):
    shutil.copytree(project.root, folder)
    config = (folder / "nexus.yaml").read_text()
    return Folder(folder).write("nexus.yaml", config)


@dataclass(frozen=True)
class Story:
    before: Folder
    after: Folder
    output: str
    ids: dict
    secrets: list


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    root = tmp_path_factory.mktemp("erasure")
    project = Folder(root / "after").put(record(ANN, "email:annika@former.example", at=T1), file="old")
    project.put(
        record(ANN, "email:Annika Q <ANNIKA@quill.example>", TABLET, "phone:annika's desk", at=T1, event="her-login"),
        event("her-login", T1),
        record(TABLET, at=T1, event="her-visit"),
        trait(TABLET, "city", "Annikaville", at=T1, event="her-visit"),
        trait(TABLET, "street", "Annika Lane", at=T1),
        event("her-visit", T1),
        touchpoint("her-visit", T1, click_id="her-click"),
        record("anonymous_id:her-laptop", at=T2),
        trait(EMAIL, "name", "Annika Quillfeather"),
        declaration(EMAIL, "domain:firm.example", "membership", at=T1),
        record(EMAIL, PHONE, at=T1),
        *(record(f"email:colleague{n}@firm.example", PHONE, at=T1) for n in range(3)),
        record(BO, TABLET, at=T2, event="bo-login"),
        event("bo-login", T2),
        trait(BO, "manager", "Annika@quill.example"),
        record(EMAIL, event="meeting", role="host"),
        record(BO, event="meeting", role="guest"),
        event("meeting", T3, kind="meeting"),
        record("robot/email:annika@quill.example"),
    )
    first_ids = project.build().ids()
    project.remove("old")
    project.write(
        "overrides.csv",
        f"{HEADER}merge,person,user_id,annika-77,anonymous_id,her-laptop,Annika asked\n"
        "separate,person,user_id,bo,email,colleague0@firm.example,\n",
    )
    ids = project.build().ids()
    before = copy(project, root / "before")
    result = nexus(project, "erase", "annika@quill.example", "--yes")
    assert result.exit_code == 0, result.output
    return Story(before, project, result.output, ids, [*HER_VALUES, ids[ANN], first_ids["anonymous_id:her-laptop"]])


@pytest.fixture
def later(story, tmp_path):
    """A copy of the project after the erasure."""
    return copy(story.after, tmp_path / "later")


def add(project, name, rows):
    """New files beside the project's own, with its config left as it is."""
    config = (project.root / "nexus.yaml").read_text()
    return project.put(*rows, file=name).write("nexus.yaml", config).build()


def test_nothing_of_her_is_left_in_any_column_or_byte(story):
    assert traces(story.before, story.secrets) == story.secrets
    assert traces(story.after, story.secrets) == []


def test_others_keep_their_ids_events_and_overrides(story):
    ids = story.after.ids()
    others = {name: each for name, each in story.ids.items() if each != story.ids[ANN]}
    assert ids == others | {TABLET: story.ids[BO]}
    assert participants(story.after) == {("bo-login", ids[BO]), ("meeting", ids[BO])}
    assert events(story.after) == {"bo-login", "meeting"}
    assert story.after.value("select manager from entities where manager is not null") == "[erased]"
    assert "separate,person,user_id,bo" in (story.after.root / "overrides.csv").read_text()


def test_it_shows_what_goes_and_lists_the_files_it_leaves_unchanged(story):
    assert "events         2, and their part in 1 that others keep" in story.output
    assert f"Kept, because others use them too: {TABLET}, {PHONE}" in story.output
    files = sorted(file.relative_to(story.before.root) for file in story.before.root.glob("app/*/*.csv"))
    assert story.output.split("not changed:")[1].split() == [file.as_posix() for file in files]
    assert all((story.before.root / file).read_bytes() == (story.after.root / file).read_bytes() for file in files)


def test_rewritten_file_keeps_its_storage_version(story):
    version = "select tags['storage_version'] from duckdb_databases() where database_name = 'nexus'"
    assert story.after.value(version) == story.before.value(version)


def test_answering_no_changes_nothing(story, tmp_path):
    project = copy(story.before, tmp_path / "asked")
    result = nexus(project, "erase", ANN, typed="n\n")
    assert result.exit_code == 1
    assert project.ids() == story.ids
    assert not (project.root / "suppressions.json").exists()


def test_she_stays_out_when_the_database_is_deleted_and_the_config_changes(story, later):
    (later.root / "nexus.duckdb").unlink()
    rules = "identifiers: {email: {normalize: exact}}\n"
    later.write("nexus.yaml", rules + (later.root / "nexus.yaml").read_text()).build()
    assert traces(later, story.secrets) == []
    assert later.ids()[TABLET] == later.ids()[BO]


def test_her_later_records_go_whole_and_other_peoples_stay(story, later):
    rows = [
        record(ANN, "email:annika@new.example", TABLET, at=T3, event="her-login-2"),
        trait("email:annika@new.example", "name", "Annika", event="her-login-2"),
        trait(TABLET, "name", "Annika", event="her-login-2"),
        event("her-login-2", T3),
        record("email:a.annika@new.example", EMAIL),
        record("user_id:hire", EMAIL, at=T3, event="hired"),
        record("email:buyer@x.org", "anonymous_id:her-laptop", at=T3, event="bought"),
        record(TABLET, at=T3, event="bo-visit"),
    ]
    add(later, "2", rows)
    ids = later.ids()
    assert traces(later, story.secrets) == []
    assert participants(later) - participants(story.after) == {
        ("hired", ids["user_id:hire"]),
        ("bought", ids["email:buyer@x.org"]),
        ("bo-visit", ids[BO]),
    }
    assert add(later, "3", [record("user_id:cy")]).outcome.entry.inputs_read == 1


@pytest.mark.slow
def test_records_and_events_are_judged_whole_across_files_and_runs(later):
    add(later, "2", [record(ANN, edge="x"), record("email:y@new.example", edge="y"), event("early", T3)])
    add(later, "3", [record("email:x@new.example", edge="x"), record(ANN, edge="y", event="early")])
    assert not [name for name in later.ids() if "new.example" in name]
    assert events(later) == {"bo-login", "meeting"}

    add(later, "4", [record(BO, event="early")])
    assert events(later) == {"bo-login", "meeting", "early"}


def test_any_build_finishes_an_erasure_that_was_cut_short(story, tmp_path):
    project = copy(story.before, tmp_path / "crashed")
    shutil.copy(story.after.root / "suppressions.json", project.root)
    assert traces(project.build(entity_types=["group"]), story.secrets) == []
    assert project.ids() == story.after.ids()


@pytest.mark.slow
def test_someone_already_deleted_from_the_sources_can_be_erased(project):
    entity_id = project.put(record(ANN, EMAIL, "anonymous_id:her-laptop"), record(BO)).build().ids()[ANN]
    project.put(record(BO))
    assert nexus(project, "erase", "Annika@quill.example", "--yes").exit_code == 0
    assert traces(project, [*HER_VALUES, entity_id]) == []


def test_an_identifier_that_belongs_to_no_entity_outlasts_an_erasure(project):
    project.configure(entity_types={"person": {}, "task": {"resolve": False}})
    project.put(record(ANN), record("task/key:T-1", "task/url:one")).build()
    assert nexus(project, "erase", ANN, "--yes").exit_code == 0
    assert project.rows("select identifier_value from entity_identifiers order by 1") == [("T-1",), ("one",)]


def test_unknown_value_erases_nobody(later):
    listed = (later.root / "suppressions.json").read_bytes()
    result = nexus(later, "erase", "email:nobody@x.org", "--yes")
    assert (result.exit_code, (later.root / "suppressions.json").read_bytes()) == (1, listed)
    assert "No entity has" in result.output


def test_damaged_list_stops_the_build(later):
    with pytest.raises(NexusError, match=r"suppressions\.json: the file is damaged"):
        later.write("suppressions.json", "<<<<<<< HEAD").build()
    assert "Nothing was erased" in nexus(later, "erase", BO, "--yes").output
