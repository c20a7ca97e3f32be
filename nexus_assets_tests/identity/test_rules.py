"""Who is merged and who is not. The cases have no identifier in common, and share one build."""

from hashlib import md5

import pytest

from nexus_assets_tests.projects import Folder, event, record, trait

T1, T2 = "2024-01-01", "2024-02-01"
SETTINGS = {
    "entity_types": {"person": {}, "group": {}, "product": {}, "project": {}, "task": {"resolve": False}},
    "identifiers": {"employee_id": {"strength": "key"}, "phone": {"allow": ["+1 202 555 0155"]}},
}

# name: (records as lists of identifiers, in order of time; how many entities they make)
COUNTS = {
    "a chain of 10,000": ([[f"link:{n:05}", f"link:{n + 1:05}"] for n in range(1, 10_000)], 1),
    "60 emails and their phone": ([[f"email:p{n}@sixty.example", "phone:+12025550160"] for n in range(60)], 61),
    "a user with 500 devices": ([["user_id:many", f"anonymous_id:many{n}"] for n in range(500)], 1),
    "19 contacts and a role mailbox": ([[f"crm_id:a{n}", "email:info@firm.example"] for n in range(19)], 20),
    "2 contacts behind a role mailbox": ([[f"crm_id:e{n}", "email:sales@firm.example"] for n in range(2)], 2),
    "2 emails behind a role mailbox": ([[f"email:r{n}@x.org", "email:admin@firm.example"] for n in range(2)], 2),
    "a role mailbox on 2 devices": ([["email:hello@ann.example", f"anonymous_id:h{n}"] for n in range(2)], 1),
    "40 contacts and a mailbox": ([[f"crm_id:b{n}", "email:purchasing@firm.example"] for n in range(40)], 41),
    "3 contacts with one email": ([[f"crm_id:c{n}", "email:thrice@x.org"] for n in range(3)], 1),
    "15 people and an assistant": ([[f"email:{n}@x.org", "email:assistant@firm.example"] for n in range(15)], 16),
    "15 more, who sort after theirs": ([[f"email:z{n}@x.org", "email:pa@firm.example"] for n in range(15)], 16),
    "2 emails and a phone": ([[f"email:two{n}@x.org", "phone:+12025550102"] for n in range(2)], 2),
    "2 contacts and a phone": ([[f"crm_id:d{n}", f"email:d{n}@x.org", "phone:+12025550103"] for n in range(2)], 2),
    "5 emails and a phone that is never shared": ([[f"email:ok{n}@x.org", "phone:+12025550155"] for n in range(5)], 5),
    "a chain of 30 emails": ([[f"email:n{n:02}@x.org", f"email:n{n + 1:02}@x.org"] for n in range(29)], 2),
    "an alias": ([["user_id:old", "user_id:new"]], 1),
    "emails whose hashes collide": ([["email:person1223@firm437.com"], ["email:person1523@firm137.com"]], 2),
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Folder(tmp_path_factory.mktemp("rules"))
    project.put(
        *(record(*names) for records, _ in COUNTS.values() for names in records),
        record("user_id:u1", "anonymous_id:c1", at=T1, event="first"),
        record("user_id:u2", "anonymous_id:c1", at=T2, event="second"),
        record("user_id:far1", "email:far1@x.org"),
        record("email:far1@x.org", "anonymous_id:far", at=T1),
        record("anonymous_id:far", "email:far2@x.org", at=T2),
        record("email:far2@x.org", "user_id:far2"),
        record("employee_id:leaver", "email:desk@x.org", at=T1, event="left"),
        trait("email:desk@x.org", "name", "Lea", event="left"),
        event("left", T1),
        record("employee_id:hire", "email:desk@x.org", at=T2, event="hired"),
        trait("email:desk@x.org", "name", "Hiro", event="hired"),
        event("hired", T2),
        record("email:one@source.example", edge="1"),
        record("product/code:X1"),
        record("project/code:X1"),
        record("task/issue:T-1", "task/url:same", event="task1"),
        record("task/issue:T-2", "task/url:same", event="task2"),
        record("domain:firm.example", "group_id:g1"),
    )
    project.put(record("email:two@source.example", edge="1"), source="other")
    project.write(
        "mail.csv",
        "event_id,entity_type,identifier_type,identifier_value\n"
        + "".join(f"m1,person,email,{name}@mail.example\n" for name in ("from", "to", "cc")),
    )
    mail = {"name": "mail", "tables": {"entity_identifiers": "mail.csv"}}
    return project.configure(**SETTINGS, sources=[mail]).build()


@pytest.fixture(scope="module")
def ids(built):
    return built.ids()


def participants(built, event_id):
    return [each for (each,) in built.rows(f"select entity_id from entity_participants where event_id = '{event_id}'")]


def conflicts(built, value):
    return built.rows(
        f"select rule, other_identifier_value, linked_count from identity_conflicts where identifier_value = '{value}'"
    )


@pytest.mark.parametrize("case", COUNTS)
def test_records_make_this_many_entities(ids, case):
    records, expected = COUNTS[case]
    assert len({ids[name] for names in records for name in names}) == expected


def test_shared_device_goes_to_the_latest_user_and_merges_nobody(built, ids):
    assert ids["anonymous_id:c1"] == ids["user_id:u2"] != ids["user_id:u1"]
    assert participants(built, "first") == [ids["user_id:u1"]]
    assert conflicts(built, "c1") == [("key_conflict", "u1", None)]


def test_users_stay_apart_at_any_distance_and_the_refused_link_is_named(built, ids):
    assert ids["user_id:far1"] != ids["user_id:far2"]
    assert conflicts(built, "far") == [("key_conflict", "far1@x.org", None)]


def test_shared_identifier_is_listed_with_its_count(built):
    assert conflicts(built, "+12025550160") == [("shared_identifier", None, 60)]


def test_new_hire_with_a_leavers_email_has_their_own_traits_and_events(built, ids):
    names = dict(built.rows("select entity_id, name from entities where name is not null"))
    assert names == {ids["employee_id:leaver"]: "Lea", ids["employee_id:hire"]: "Hiro"}
    assert participants(built, "left") == [ids["employee_id:leaver"]]
    assert participants(built, "hired") == [ids["employee_id:hire"]]


def test_sender_and_recipients_without_edge_ids_are_three_people(built):
    assert len(participants(built, "m1")) == 3


def test_edge_ids_of_two_sources_do_not_meet(ids):
    assert ids["email:one@source.example"] != ids["email:two@source.example"]


def test_id_is_the_types_prefix_and_a_hash_of_the_least_identifier(built, ids):
    assert ids["user_id:u2"] == "per_" + md5(b"anonymous_id-c1").hexdigest()
    assert ids["group_id:g1"] == "grp_" + md5(b"domain-firm.example").hexdigest()
    found = built.rows("select entity_id from entity_identifiers_to_entity_id where identifier_value = 'X1' order by 1")
    assert found == [(f"{name}_{md5(b'code-X1').hexdigest()}",) for name in ("product", "project")]


def test_unresolved_type_has_one_entity_for_each_anchor(built, ids):
    assert built.value("select count(*) from entities where entity_type = 'task'") == 2
    assert participants(built, "task2") == [ids["issue:T-2"]]


def test_tie_falls_the_same_way_in_any_row_order_on_any_number_of_threads(tmp_path):
    records = [record(f"user_id:u{n}", "email:tie@x.org", at=T1) for n in (1, 2)]
    forward = Folder(tmp_path / "forward").put(*records).configure(threads=1).build()
    backward = Folder(tmp_path / "backward").put(*reversed(records)).configure(threads=4).build()

    assert forward.groups() == ["email:tie@x.org user_id:u1", "user_id:u2"]
    assert forward.ids() == backward.ids()


def test_project_with_no_rows_then_no_links_has_every_column(project, built):
    columns = "select table_name, column_name from information_schema.columns where table_schema = 'main'"
    empty = set(project.configure(entity_types=SETTINGS["entity_types"]).build().rows(columns))
    assert empty == set(built.rows(columns))

    project.put(record("email:a@x.org"), record("email:b@x.org")).build()
    assert project.groups() == ["email:a@x.org", "email:b@x.org"]
