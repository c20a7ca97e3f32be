import gzip
import json
from datetime import datetime

import pytest

from nexus_assets.errors import NexusError

UUID = "0b0f7a52-8d0c-4a6e-9d0b-3f1c2a4e5d6f"
RECORDS = "distinct string_agg(identifier_type || ':' || identifier_value, ' ' order by identifier_type, identifier_value) over (partition by entity_type, edge_id, event_id)"  # noqa: E501


def lines(*calls):
    stamped = ({"messageId": f"m{n}", "timestamp": "2024-01-01T10:00:00+02:00"} | c for n, c in enumerate(calls))
    return "".join(json.dumps(call) + "\n" for call in stamped)


def track(**fields):
    return {"type": "track", "event": "Clicked"} | fields


def test_an_identify_call_links_its_ids_and_flattens_its_traits(read):
    traits = {
        "email": "a@x.org",
        "firstName": "Ann",
        "lastName": "Lee",
        "address": {"city": "Oslo", "zip": None},
    }
    call = {
        "type": "identify",
        "userId": 42,
        "anonymousId": "c1",
        "traits": traits | {"tags": ["a"], "bio": ""},
    }
    rows = read("segment", {"a.jsonl": lines(call)})
    assert rows("entity_identifiers", RECORDS) == ["anonymous_id:c1 email:a@x.org user_id:42"]
    assert rows("entity_traits", "trait_name, trait_value") == [
        ("address.city", "Oslo"),
        ("address.zip", None),
        ("email", "a@x.org"),
        ("firstName", "Ann"),
        ("lastName", "Lee"),
        ("name", "Ann Lee"),
        ("tags", '["a"]'),
    ]
    assert rows("entity_traits", "distinct edge_id") == rows("entity_identifiers", "distinct edge_id")


def test_a_missing_name_is_made_of_both_parts_in_either_spelling(read):
    given = ({"first_name": "Ann", "last_name": "Lee"}, {"firstName": "Bo", "lastName": ""}, {"last_name": "Wu"})
    calls = lines(*({"type": "identify", "userId": "u1", "traits": traits} for traits in given))
    assert read("segment", {"a.jsonl": calls})("entity_traits", "trait_value", "trait_name = 'name'") == ["Ann Lee"]


def test_a_batchs_context_is_merged_with_each_calls_own(read):
    calls = [track(userId="u1", context={"locale": "en"}), track(userId="u2", context={"groupId": "own"})]
    rows = read("segment", {"a.json": json.dumps({"batch": calls, "context": {"groupId": "shared"}})})
    assert rows("entity_identifiers", "identifier_value", "entity_type = 'group'") == ["own", "shared"]


def test_calls_become_named_events_and_properties_identify_nobody(read):
    order = track(event=" Order Completed ", userId="u1", properties={"revenue": 9.5, "email": "friend@x.org"})
    page = {"type": "page", "userId": "u1", "name": "Pricing"}
    rows = read("segment", {"a.jsonl": lines(order, page, page | {"type": "screen"})})
    assert rows("events", "event_id, event_name, event_type, event_description, value") == [
        ("site:m0", "Order Completed", "track", None, 9.5),
        ("site:m1", "page viewed", "page", "Pricing", None),
        ("site:m2", "screen viewed", "screen", "Pricing", None),
    ]
    assert rows("entity_identifiers", RECORDS) == ["user_id:u1"]


def test_a_group_calls_traits_are_the_groups(read):
    traits = {"name": "Acme", "email": "info@acme.example", "website": "acme.example"}
    call = {"type": "group", "userId": "u1", "groupId": "g1", "traits": traits}
    rows = read("segment", {"a.jsonl": lines(call | {"context": {"traits": {"name": "Ann"}}})})
    assert rows("entity_identifiers", RECORDS) == ["domain:acme.example group_id:g1", "user_id:u1"]
    assert rows("entity_traits", "entity_type, trait_value", "trait_name = 'name'") == [
        ("group", "Acme"),
        ("person", "Ann"),
    ]
    group, person = (edge for _, edge in rows("entity_identifiers", "distinct entity_type, edge_id"))
    assert rows("relationship_declarations", "entity_a_edge_id, relationship_type, entity_b_edge_id") == [
        (person, "membership", group)
    ]


@pytest.mark.parametrize(
    ("previous_id", "earlier", "record"),
    [
        ("p", track(anonymousId="p"), "anonymous_id:p user_id:u1"),
        ("p", track(userId="p"), "user_id:p user_id:u1"),
        ("p", {"type": "alias", "previousId": "p", "userId": "u2"}, "anonymous_id:p user_id:u1"),
        (UUID, track(userId="other"), f"anonymous_id:{UUID} user_id:u1"),
        (UUID, track(userId=UUID), f"user_id:{UUID} user_id:u1"),
        ("p", track(userId="other"), "anonymous_id:p user_id:p user_id:u1"),
    ],
)
def test_a_previous_id_is_of_the_type_that_its_file_shows(read, previous_id, earlier, record):
    rows = read("segment", {"a.jsonl": lines(earlier, {"type": "alias", "previousId": previous_id, "userId": "u1"})})
    assert rows("entity_identifiers", RECORDS, "event_id = 'site:m1'") == [record]


def test_an_edge_id_depends_on_the_identifiers_alone(read):
    first, second = track(userId="u1", anonymousId="c1"), track(userId="u2", anonymousId="c2")
    rows = read("segment", {"a.jsonl": lines(first, second), "b.jsonl": lines(second, first)})
    assert rows("entity_identifiers", "count(distinct edge_id), count(distinct (edge_id, identifier_value))") == [
        (2, 4)
    ]


def test_campaign_fields_and_click_ids_make_touchpoints(read):
    campaign = {"campaign": {"source": "google", "medium": "CPC", "name": "spring"}}
    click = {"page": {"url": "https://x.example/?a=1&gclid=abc#top"}}
    pages = ({"type": "page", "anonymousId": "c1", "context": context} for context in (campaign, click, {}))
    rows = read("segment", {"a.jsonl": lines(*pages)})
    assert rows("touchpoints", "event_id, channel, utm_source, utm_campaign, click_id") == [
        ("site:m0", "cpc", "google", "spring", None),
        ("site:m1", None, None, None, "abc"),
    ]


def test_tags_in_the_url_stand_in_for_a_missing_campaign(read):
    url = "https://x.example/?utm_source=caf%C3%A9+news&utm_medium=Email&utm_campaign=%FF#top"
    contexts = ({"page": {"url": url}}, {"page": {"url": url}, "campaign": {"source": "google"}})
    rows = read("segment", {"a.jsonl": lines(*(track(userId="u1", context=each) for each in contexts))})
    assert rows("touchpoints", "event_id, channel, utm_source, utm_campaign") == [
        ("site:m0", "email", "café news", "%FF"),
        ("site:m1", None, "google", None),
    ]


def test_a_call_is_the_same_event_in_every_form(read):
    call = track(userId=12345678901234567890123, timestamp="2024-01-01T10:00:00+02:00", properties={"a": "é"})
    files = {
        "plain[1].jsonl": json.dumps(call),
        "windows.jsonl": f"\ufeff\r\n{json.dumps(call, ensure_ascii=False)}\r\n",
        "1704103200.gz": gzip.compress(json.dumps(call).encode()),
        "array.json": json.dumps([call], indent=2),
        "batch.json": json.dumps({"batch": [call]}),
        "empty.jsonl": "",
    }
    rows = read("segment", files)
    assert rows("entity_identifiers", "input_key, identifier_value, occurred_at") == [
        (key, "12345678901234567890123", datetime(2024, 1, 1, 8)) for key in range(7, 12)
    ]
    assert rows("events", "count(distinct event_id)") == [1]


@pytest.mark.parametrize("written", ["2024-01-01T09:00:00", "2024-01-01T08:00:00.000Z", 1704096000, 1704096000000])
def test_times_are_read_like_any_other_sources(read, written):
    rows = read("segment", {"a.jsonl": lines(track(userId="u1", timestamp=written))}, timezone="Europe/Berlin")
    assert rows("events", "occurred_at") == [datetime(2024, 1, 1, 8)]


def test_unusable_calls_are_rejected_and_the_rest_are_read(read):
    calls = (
        track(userId="u1"),
        track(),
        track(userId="u1", timestamp="soon"),
        {"type": "group"},
        {"type": "ping"},
    )
    rows = read("segment", {"a.jsonl": lines(*calls) + '{"type": "tra'})
    assert rows("events", "event_id") == ["site:m0"]
    assert rows("rejections", "reason, value") == [
        ("call has no userId or anonymousId", "m1"),
        ("group call has no groupId", "m3"),
        ("not a Segment call", "m4"),
        ("not valid JSON", "call 6"),
        ("unreadable time", "soon"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("b.jsonl", "id,email\n1,a@x.org\n", "no line is a Segment call"),
        ("b.json", '[\n{"type": ', "not valid JSON"),
        ("b.gz", b"plain", "(?i:gzip)"),
        ("b.gz", gzip.compress(lines(*[track(userId="u1")] * 5000).encode())[:-500], "(?i:gzip)"),
    ],
    ids=["csv", "cut-json", "not-gzip", "cut-gzip"],
)
def test_an_unusable_file_is_named_with_its_cause(read, name, content, cause):
    with pytest.raises(NexusError, match=f"^{name}: .*{cause}"):
        read("segment", {"a.jsonl": lines(track(userId="u1")), name: content})
