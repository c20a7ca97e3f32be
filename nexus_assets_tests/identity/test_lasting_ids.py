"""What becomes of ids over several runs. Each story has identifiers of its own, and all share the same five runs."""

from dataclasses import dataclass

import pytest

from nexus_assets_tests.projects import Folder, record

T1, T2, T3 = "2024-01-01", "2024-02-01", "2024-03-01"
RUNS = range(5)
LATER = range(1, 5)

# (the runs in which a record is in the files, its rows)
STORIES = [
    (RUNS, record("email:m@x.org", "user_id:c9")),
    (LATER, record("email:a@x.org", "user_id:c9")),
    (RUNS, record("anonymous_id:visitor", event="visit", at=T1)),
    (LATER, record("anonymous_id:visitor", "user_id:visitor", at=T2)),
    (RUNS, record("email:half@x.org", edge="halves")),
    (LATER, record("user_id:half", edge="halves")),
    (RUNS, record("anonymous_id:early", at=T1)),
    (RUNS, record("user_id:late", at=T2)),
    ([1], record("anonymous_id:early", "user_id:late", at=T3)),
    (RUNS, record("user_id:kiosk0", "anonymous_id:kiosk", at=T1)),
    *((LATER, record(f"user_id:kiosk{n}", "anonymous_id:kiosk", at=T2)) for n in range(1, 5)),
    *((RUNS, record(f"{name}:{n}", at=at)) for name in ("fifo", "lifo") for n, at in enumerate((T1, T2, T3), 1)),
    ([1, 2], record("fifo:2", "fifo:3", at=T3)),
    ([2, 3], record("fifo:1", "fifo:2", at=T3)),
    ([1, 2, 3], record("lifo:2", "lifo:3", at=T3)),
    ([2], record("lifo:1", "lifo:2", at=T3)),
    ([0, 3, 4], record("user_id:away", "email:away@x.org")),
    (RUNS, record("anonymous_id:whole", at=T1)),
    (RUNS, record("user_id:whole", at=T2)),
    ([0, 2, 3, 4], record("user_id:whole", "anonymous_id:whole", at=T2)),
    (RUNS, record("email:desk@x.org")),
    ([0], record("user_id:leaver", "email:desk@x.org")),
    ([2, 3, 4], record("user_id:hire", "email:desk@x.org")),
    ([0], record("crm_id:gone", "phone:+12025550111", at=T1)),
    (RUNS, record("crm_id:stays", "phone:+12025550111", at=T2)),
    (RUNS, record("badge:AB-1")),
    (RUNS, record("phone:(202) 555-0122")),
]


@dataclass(frozen=True)
class History:
    project: Folder
    ids: list
    aliases: list

    def of(self, name):
        return [ids.get(name) for ids in self.ids]

    def log(self, name):
        return self.project.rows(f"""
            select run_id, action from resolution_log
            where '{self.ids[0][name]}' in (entity_id, previous_entity_id) order by all""")


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """The last run follows a change of config."""
    project = Folder(tmp_path_factory.mktemp("ids")).configure(identifiers={"badge": {"strength": "key"}})
    ids, aliases = [], []
    for run in RUNS:
        project.put(*(rows for runs, rows in STORIES if runs == RUNS), file="always")
        project.put(*(rows for runs, rows in STORIES if runs != RUNS and run in runs), file="sometimes")
        if run == RUNS[-1]:
            project.configure(phone_region="US", identifiers={"badge": {"strength": "key", "normalize": "text"}})
        ids.append(project.build().ids())
        aliases.append(dict(project.rows("select previous_entity_id, entity_id from entity_id_aliases")))
    return History(project, ids, aliases)


def test_id_stays_when_a_smaller_identifier_turns_up(history):
    assert len(set(history.of("email:m@x.org"))) == 1
    assert history.ids[1]["email:a@x.org"] == history.ids[0]["email:m@x.org"]


def test_anonymous_event_becomes_the_users(history):
    owner = history.project.value("select entity_id from entity_participants where event_id = 'visit'")
    assert owner == history.ids[-1]["user_id:visitor"] == history.ids[0]["anonymous_id:visitor"]


def test_record_whose_rows_come_in_two_files_and_runs_links(history):
    assert history.ids[1]["user_id:half"] == history.ids[0]["email:half@x.org"]


def test_merge_keeps_the_id_seen_first_and_undoing_it_gives_both_back(history):
    early, late = history.ids[0]["anonymous_id:early"], history.ids[0]["user_id:late"]
    assert history.of("anonymous_id:early") == [early] * 5
    assert history.of("user_id:late") == [late, early, late, late, late]
    assert [aliases.get(late) for aliases in history.aliases] == [None, early, None, None, None]
    assert history.log("user_id:late") == [(1, "birth"), (2, "merge"), (3, "split")]


def test_user_keeps_the_id_when_its_device_turns_out_to_be_shared(history):
    assert len(set(history.of("user_id:kiosk0"))) == 1
    assert history.ids[1]["anonymous_id:kiosk"] not in history.ids[0].values()


def test_chained_merges_can_be_undone_in_either_order(history):
    one, two, three = (history.ids[0][f"fifo:{n}"] for n in (1, 2, 3))
    assert history.of("fifo:2") == [two, two, one, one, two]
    assert history.of("fifo:3") == [three, two, one, three, three]
    assert history.aliases[2][two] == history.aliases[2][three] == one

    one, two, three = (history.ids[0][f"lifo:{n}"] for n in (1, 2, 3))
    assert history.of("lifo:3") == [three, two, one, two, three]


def test_entity_that_leaves_and_returns_has_its_id_again(history):
    first = history.ids[0]["user_id:away"]
    assert history.of("user_id:away") == [first, None, None, first, first]
    assert history.log("user_id:away") == [(1, "birth"), (2, "retirement"), (4, "birth")]


def test_entity_that_falls_apart_and_is_mended_has_its_id_again(history):
    assert len(set(history.of("user_id:whole"))) == 1
    assert len(set(history.of("anonymous_id:whole"))) == 2


def test_leavers_id_does_not_pass_to_the_next_holder_of_the_email(history):
    leaver = history.ids[0]["user_id:leaver"]
    assert history.ids[1]["email:desk@x.org"] == leaver
    assert leaver not in {*history.ids[-1].values(), *history.aliases[-1]}


def test_deleted_contacts_id_does_not_follow_a_shared_phone(history):
    assert len(set(history.of("crm_id:stays"))) == 1
    assert history.ids[0]["crm_id:gone"] not in history.aliases[-1]


def test_id_stays_when_the_config_respells_its_identifiers(history):
    assert history.ids[-1]["badge:ab-1"] == history.ids[0]["badge:AB-1"]
    assert history.ids[-1]["phone:+12025550122"] == history.ids[0]["phone:2025550122"]
