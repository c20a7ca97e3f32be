from datetime import date, datetime

import pytest

from nexus_assets import Nexus, NexusError
from nexus_assets_tests.api.world import DEVICES


def test_identifiers_come_strongest_first_with_their_sources(nexus):
    assert [(each.label, each.sources) for each in nexus.lookup("u1").identity.identifiers] == [
        ("user_id:u1", ["app"]),
        ("email:ann@x.org", ["app", "crm"]),
        ("phone:+12025550142", ["crm"]),
        ("device_id:tablet", ["app"]),
    ]


def test_a_trait_names_its_winner_and_what_lost(nexus):
    assert [
        (trait.name, trait.value, trait.source, trait.rule, [(lost.value, lost.sources) for lost in trait.lost])
        for trait in nexus.lookup("u1").traits
    ] == [
        ("name", "Ann Lee", "app", "latest", [("Annie", ["crm"])]),
        ("tier", "gold", "model", "computed", [("bronze", ["app"])]),
    ]


def test_relationships_are_seen_from_either_end_and_active_ones_lead(nexus):
    assert [(each.other.label, each.other_role, each.is_active) for each in nexus.lookup("u1").relationships] == [
        ("Ben Lee", "partner", True),
        ("Xylo Ltd", "employer", True),
        ("old.org", None, False),
    ]


def test_a_relationship_with_no_roles_has_a_direction_and_dates(nexus):
    [ours], [theirs] = nexus.lookup("u1").relationships[2:], nexus.lookup("old.org").relationships
    assert (ours.direction, theirs.direction) == ("outgoing", "incoming")
    assert ours.period == theirs.period == "from 2024-01-01 to 2024-02-01"


def test_events_come_newest_first_with_their_own_time(nexus):
    assert [(each.event_id, each.name, each.occurred_at, each.roles) for each in nexus.lookup("u1").events] == [
        ("late", "paid", datetime(2024, 4, 1), ["payer"]),
        ("visit", "visited", datetime(2024, 2, 1), []),
        ("call", None, datetime(2024, 1, 5), []),
        ("signup", "signed up", datetime(2024, 1, 1, 9), ["user"]),
    ]


def test_timelines_agree_with_entity_participants(world, nexus):
    expected = dict(world.rows("select entity_id, list(distinct event_id) from entity_participants group by 1"))
    assert len(expected) == 4
    for entity_id, event_ids in expected.items():
        assert sorted(event.event_id for event in nexus.events(entity_id)) == sorted(event_ids)


@pytest.mark.parametrize(("at", "event_ids"), [(None, ["late", "visit"]), ("2024-02-02", ["visit", "call"])])
def test_a_short_timeline_is_the_start_of_the_long_one(nexus, at, event_ids):
    for limit in (1, 2):
        assert [event.event_id for event in nexus.events("u1", at=at, limit=limit)] == event_ids[:limit]


def test_the_past_has_the_traits_relationships_states_and_events_of_its_day(nexus):
    then = nexus.lookup("u1", at="2024-01-20")
    assert [(trait.value, trait.lost) for trait in then.traits] == [("Annie", []), ("bronze", [])]
    assert [each.other.label for each in then.relationships] == ["old.org"]
    assert [(state.value, state.is_current) for state in then.states] == [("trial", True)]
    assert [event.event_id for event in then.events] == ["call", "signup"]
    assert [(state.value, state.is_current) for state in nexus.lookup("u1").states] == [
        ("paid", True),
        ("trial", False),
    ]


@pytest.mark.parametrize(
    ("at", "name"),
    [(date(2024, 2, 1), "Ann Lee"), ("2024-02-01T14:59", "Annie"), ("2024-02-01T10:00-05:00", "Ann Lee")],
)
def test_a_day_means_its_end_and_a_time_honours_its_offset(nexus, at, name):
    assert nexus.lookup("u1", at=at).traits[0].value == name


@pytest.mark.parametrize(
    ("at", "message"), [("03/04/2024", "Write it like 2025-03-31"), ("0001-01-01T00:00+05:00", "outside the years")]
)
def test_a_date_that_reads_two_ways_or_cannot_be_is_refused(nexus, at, message):
    with pytest.raises(NexusError, match=message):
        nexus.lookup("u1", at=at)


def test_both_sides_of_a_refused_link_show_it(nexus):
    [ours], [theirs] = (nexus.lookup(user).identity.conflicts for user in ("u1", "u2"))
    assert (ours.rule, ours.other.label, ours.other_entity.label) == ("key_conflict", "user_id:u2", "Ben Lee")
    assert (theirs.other.label, theirs.other_entity.label) == ("device_id:tablet", "Ann Lee")


def test_a_shared_identifier_leads_to_those_who_gave_it(nexus):
    identity = nexus.lookup("+12025550199", limit=3).identity
    assert identity.identifiers[0].shared == "it links to 4 email values, and max_shared is 3"
    assert (len(identity.conflicts), identity.conflict_count) == (3, 4)


def test_a_huge_entity_is_cut_short_with_every_type_and_a_true_count(nexus):
    identity = nexus.lookup("busy", limit=5).identity
    assert identity.counts == {"user_id": 1, "work_email": 1, "anonymous_id": DEVICES}
    assert [each.identifier_type for each in identity.identifiers] == ["user_id", "work_email", *["anonymous_id"] * 3]
    assert len(identity.links) == 4


def test_status_counts_agree_with_the_tables(world, nexus):
    status = nexus.status()
    assert status.entities == dict(world.rows("select entity_type, count(*) from entities group by 1"))
    assert status.relationships == {"membership": 2, "household": 1}
    assert [(source.name, source.events) for source in status.sources] == [("app", 5), ("crm", 0)]
    sizes = [size for (size,) in world.rows("select count(*) from resolved_entity_identifiers group by entity_id")]
    assert [each.identifiers for each in status.largest] == sorted(sizes, reverse=True)[:8]
    assert (status.sizes["1"], status.sizes["2"], status.sizes["over 100"]) == (sizes.count(1), sizes.count(2), 1)


def test_status_gives_each_problem_a_count_and_advice(nexus):
    status = nexus.status()
    assert {each.cause: each.count for each in status.conflicts} == {
        "key_conflict": 3,
        "override": 1,
        "shared_identifier": 1,
    }
    [rejection] = status.rejections
    assert (rejection.cause, rejection.sources, rejection.examples) == ("placeholder", ["app"], ["N/A"])
    assert "allow" in rejection.advice


def test_a_project_with_no_rows_has_a_status_and_an_empty_search(project):
    project.build()
    assert (Nexus().status().entities, Nexus().search(), Nexus().search("x")) == ({}, [], [])
