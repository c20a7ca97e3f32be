"""Credit for conversions, worked out by hand."""

import random
from datetime import datetime, timedelta

import pytest

from nexus_assets_tests.projects import Folder, event, record, touchpoint

CHANCE = random.Random(5)
BUSY_TOUCHES, BUSY_ORDERS = (CHANCE.sample(range(100), count) for count in (30, 20))


def day(number, seconds=0):
    return datetime(2025, 1, 1) + timedelta(number, seconds)


def touch(name, at, *who, channel="ad"):
    return touchpoint(name, at, channel=channel) + [row for each in who for row in record(each, event=name, at=at)]


def order(name, at, *who, called="order placed"):
    named = [row for role, each in enumerate(who) for row in record(each, event=name, role=role)]
    return event(name, at, called, value=90) + named


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("attribution")).configure(
        entity_types=["person", "group", "project"], attribution={"conversions": ["Order Placed"], "window_days": 10}
    )
    folder.put(
        touch("anonymous", day(1), "anonymous_id:c1", channel="search"),
        touch("second", day(2), "user_id:ann", channel="old"),
        touch("third", day(3), "user_id:ann", channel="email"),
        touch("too late", day(5), "user_id:ann"),
        order("ann", day(4), "user_id:ann", "user_id:ann"),
        order("no order", day(4), "user_id:ann", called="page viewed"),
        touch("too early", day(0, -1), "user_id:bo"),
        touch("at the edge", day(0), "user_id:bo"),
        order("bo", day(10), "user_id:bo"),
        touchpoint("bo", day(10), channel="coupon"),
        touch("colleague", day(1), "user_id:cy", "group_id:acme", "project/key:p"),
        order("acme", day(2), "user_id:di", "group_id:acme", "project/key:p"),
        record("user_id:ed", "anonymous_id:shared", at=day(0)),
        touch("ed's", day(1), "anonymous_id:shared"),
        event("flo", day(2), "order placed") + record("user_id:flo", "anonymous_id:shared", event="flo"),
        *(touch(f"t{number}", day(number), "user_id:busy") for number in BUSY_TOUCHES),
        *(order(f"o{number}", day(number), "user_id:busy") for number in BUSY_ORDERS),
    ).build()
    folder.before_linking = credit(folder, "ann")
    later = record("user_id:ann", "anonymous_id:c1", at=day(20)), touch("second", day(2), "user_id:ann", channel="ad")
    return folder.put(*later, file="2").build()


def credit(folder, conversion, columns="model, channel, credit, attributed_value"):
    return folder.rows(f"""
        select {columns} from attribution_results where conversion_event_id = '{conversion}'
        order by model, touched_at, entity_type""")


def test_an_anonymous_touch_counts_once_its_device_is_linked(built):
    assert built.before_linking == [
        ("first_touch", "old", 1, 90),
        ("last_touch", "email", 1, 90),
        ("linear", "old", 0.5, 45),
        ("linear", "email", 0.5, 45),
    ]
    assert credit(built, "ann") == [
        ("first_touch", "search", 1, 90),
        ("last_touch", "email", 1, 90),
        ("linear", "search", 1 / 3, 30),
        ("linear", "ad", 1 / 3, 30),
        ("linear", "email", 1 / 3, 30),
    ]


def test_a_touchpoint_delivered_twice_is_one(built):
    assert built.rows("select channel from touchpoints where event_id = 'second'") == [("ad",)]


def test_the_window_includes_both_its_ends(built):
    assert credit(built, "bo", "model, touch_event_id") == [
        ("first_touch", "at the edge"),
        ("last_touch", "bo"),
        ("linear", "at the edge"),
        ("linear", "bo"),
    ]


def test_groups_and_custom_types_are_credited_but_not_a_colleague(built):
    assert credit(built, "acme", "entity_type, touch_event_id, credit") == 3 * [
        ("group", "colleague", 1),
        ("project", "colleague", 1),
    ]


def test_other_events_and_other_users_of_a_device_get_no_credit(built):
    assert credit(built, "no order") == credit(built, "flo") == []


def test_each_conversion_meets_exactly_the_touches_in_its_window(built):
    found = built.rows("""
        select conversion_event_id, touch_event_id from attribution_results
        where model = 'linear' and conversion_event_id like 'o%'""")
    assert sorted(found) == sorted((f"o{o}", f"t{t}") for o in BUSY_ORDERS for t in BUSY_TOUCHES if 0 <= o - t <= 10)


def test_credit_adds_up_to_one(built):
    assert built.rows("""
        select distinct round(sum(credit), 12) from attribution_results
        group by conversion_event_id, entity_id, model""") == [(1,)]


def test_a_change_of_config_alone_changes_the_credit(project):
    project.put(touch("ad", day(1), "user_id:ann"), order("ann", day(4), "user_id:ann")).build()
    assert credit(project, "ann") == []
    assert credit(project.configure(attribution={"conversions": ["order placed"]}).build(), "ann", "credit") == 3 * [
        (1,)
    ]


@pytest.mark.parametrize("name", ["İade", "ΑΓΟΡΕΣ"])
def test_a_conversion_may_be_named_in_any_alphabet(project, name):
    conversion = event("ann", day(4), name) + record("user_id:ann", event="ann")
    project.configure(attribution={"conversions": [name]}).put(touch("ad", day(1), "user_id:ann"), conversion).build()
    assert credit(project, "ann", "credit") == 3 * [(1,)]
