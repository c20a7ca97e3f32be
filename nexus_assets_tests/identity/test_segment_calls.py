"""Who Segment's calls are about, once they are built."""

import json
from datetime import datetime

import pytest

from nexus_assets_tests.projects import Folder


def call(kind, day=1, **fields):
    return {"type": kind, "timestamp": f"2025-01-0{day}T00:00:00Z"} | fields


FIRST = [
    *(call("alias", previousId="c1", userId=user) for user in ("u1", "u2")),
    call("alias", previousId="c2", userId="u3"),
    call("alias", previousId="old", userId="new"),
    call("alias", previousId="Ida@x.org", userId="ida"),
    call("identify", userId="oto", traits={"Email": "oto@x.org"}),
    call("group", groupId="g1", traits={"Website": "https://birch.example"}),
    call("identify", userId="ann", traits={"email": "ann@x.org", "coupon": "SPRING", "seats": 3, "plan": "team"}),
    call("track", userId="ann", event="late", timestamp="2037-01-01T00:00:00Z", sentAt="2037-01-01T00:00:05Z")
    | {"receivedAt": "2025-01-05T12:00:00Z"},
]
SECOND = [
    call("alias", 2, previousId="c2", userId="u4"),
    call("identify", 2, userId="old", traits={"email": "old@x.org"}),
    call("identify", 2, userId="ann", traits={"email": "undefined", "coupon": None, "plan": "undefined"}),
    call("identify", 3, userId="ann", traits={"email": "n/a", "seats": None}, context={"traits": {"seats": 3}}),
]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Each file comes in a run of its own."""
    site = {"name": "site", "connector": "segment", "files": "*.jsonl"}
    traits = {"coupon": {}, "seats": {"type": "integer"}}
    project = Folder(tmp_path_factory.mktemp("segment")).configure(sources=[site], traits=traits)
    for name, calls in (("first", FIRST), ("second", SECOND)):
        project.write(f"{name}.jsonl", "\n".join(map(json.dumps, calls))).build()
    return project


def test_a_device_that_is_aliased_to_two_users_merges_nobody_whatever_the_files(built):
    people = [group for group in built.groups() if "user_id:u" in group or ":c" in group]
    assert people == ["anonymous_id:c1 user_id:u1", "anonymous_id:c2 user_id:u4", "user_id:u2", "user_id:u3"]


def test_an_alias_joins_a_user_id_from_another_file(built):
    assert built.ids()["user_id:new"] == built.ids()["email:old@x.org"]


def test_an_aliased_email_and_capitalised_traits_identify(built):
    ids = built.ids()
    assert ids["email:ida@x.org"] == ids["user_id:ida"]
    assert ids["email:oto@x.org"] == ids["user_id:oto"]
    assert ids["domain:birch.example"] == ids["group_id:g1"]


def test_null_clears_a_trait_and_a_placeholder_replaces_nothing(built):
    ann = f"entity_id = '{built.ids()['user_id:ann']}'"
    assert built.rows(f"select email, plan, coupon, seats from entities where {ann}") == [
        ("ann@x.org", "team", None, None)
    ]
    periods = "select trait_value, day(valid_from), day(valid_to) from entity_trait_history where trait_name = 'coupon'"
    assert built.rows(periods) == [("SPRING", 1, 2)]


def test_a_wrong_clock_is_corrected_by_the_time_of_receipt(built):
    assert built.value("select occurred_at from events where event_name = 'late'") == datetime(2025, 1, 5, 11, 59, 55)
