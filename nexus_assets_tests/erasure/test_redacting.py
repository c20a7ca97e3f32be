import json

import duckdb
import pytest

from nexus_assets.identity.redacting import DISTINCTIVE, SEPARATOR, name_keys, redacted, search_keys

VALUES = ["ann@acme.example", "+12025550142", "17", "u-4471", "CORP\\tom", "zoë@acme.example", "Ann Lee"]
KEYS = SEPARATOR.join([*map(search_keys, VALUES), name_keys("Ann Lee")])


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Ask ANN@acme.example.", "Ask [erased]."),
        ("<ann@acme.example>, bo@acme.example", "<[erased]>, bo@acme.example"),
        ("/u?e=ann%40acme.example&f=1", "/u?e=[erased]&f=1"),
        ("next=%2Fu%3Fe%3Dann%2540acme.example", "next=%2Fu%3Fe%3D[erased]"),
        ("ann&#64;acme.example, ann&commat;acme.example", "[erased], [erased]"),
        ("to zo%C3%AB%40acme.example", "to [erased]"),
        ("Call +1 (202) 555-0142 or 202.555.0143", "Call [erased] or 202.555.0143"),
        ("(202) 555-0142, tel:%2B12025550142, 555-0142", "[erased], tel:[erased], [erased]"),
        ("Contact 17 at 17:30, order_u-4471", "Contact [erased] at 17:30, order_[erased]"),
        ("as CORP\\tom", "as [erased]"),
        ("Ann Lee and ANN, on the lee side", "[erased] and [erased], on the lee side"),
    ],
)
def test_a_value_goes_however_it_is_written(text, left):
    assert redacted(text, KEYS) == left


@pytest.mark.parametrize(
    "text",
    ["mary.ann@acme.example", "jo-ann%40acme.example", "ann@acme.example.org", "Ann.Bo@x.org", "170 or 1.17", "Annual"],
)
def test_a_longer_value_is_someone_elses(text):
    assert redacted(text, KEYS) == text


def test_json_stays_json():
    given = {"note": "Hi\nann@acme.example", "to": ["zoë@acme.example", "bo@x.org"], "user": 17, "total": 17.5}
    left = {"note": "Hi\n[erased]", "to": ["[erased]", "bo@x.org"], "user": "[erased]", "total": 17.5}
    assert json.loads(redacted(json.dumps(given), KEYS)) == left
    assert json.loads(json.loads(redacted(json.dumps([json.dumps(given["to"])]), KEYS))[0]) == left["to"]


def test_only_what_cannot_be_a_coincidence_is_distinctive():
    distinctive = ["a@x.org", "2025550142", "annika-77", "cus_9s6xkzkn", "0f8fad5b-d9cb-469f-a165-70867728950e"]
    ordinary = ["17", "00000104", "c01", "her-laptop", "2024-01-05", "12 example wharf", "1,234,567.50"]
    matching = "select list_filter(?, lambda key: regexp_full_match(key, ?))"
    assert duckdb.execute(matching, [distinctive + ordinary, DISTINCTIVE]).fetchall() == [(distinctive,)]
