"""Which value of a trait wins, and what the columns of `entities` hold."""

from datetime import date, datetime
from decimal import Decimal

import pytest

from nexus_assets.quoting import quote
from nexus_assets_tests.final.exports import export, snapshot_source
from nexus_assets_tests.projects import Folder, event, record, trait

JAN, FEB, MAR = (datetime(2025, month, 1) for month in (1, 2, 3))
ODD_NAMES = [
    "utm-source",
    "owner's",
    "2fa",
    "address.city",
    "order",
    'a";_drop_table_x;_--',
    "$name",
    "größe",
    "trait_0",
]
TRAITS = {
    "landing": {"rule": "earliest"},
    "browser": {"rule": "most_frequent"},
    "name": {"rule": "source_priority", "sources": ["crm", "app"]},
    "owner": {"rule": "source_priority"},
    "Seat Count": {"type": "integer"},
    "spend": {"type": "numeric"},
    "vip": {"type": "boolean"},
    "born": {"type": "date"},
    "renews": {"type": "timestamp"},
    "unused": {"type": "integer"},
}
# A claim, then the trait, its (value, time, "source/file") sightings, and the value that wins.
CONTESTS = {
    "the latest time wins, not the last file": ("plan", [("basic", MAR, "app/1"), ("trial", JAN, "app/2")], "basic"),
    "offsets count": ("plan", [("z", "2025-01-01T10:00+02:00", "app/1"), ("a", "2025-01-01T09:00Z", "app/1")], "a"),
    "an empty value never wins": ("plan", [("a", JAN, "app/1"), ("", FEB, "app/1"), (" ", MAR, "app/1")], "a"),
    "an undated value loses": ("plan", [("z", None, "app/2"), ("a", "1950-01-01", "crm/1")], "a"),
    "a tie goes to the source listed first": ("plan", [("a", JAN, "app/1"), ("z", JAN, "crm/2")], "a"),
    "then to the last path": ("plan", [("z", JAN, "app/1"), ("a", JAN, "app/2")], "a"),
    "then to the greatest value": ("plan", [("z", None, "app/1"), ("a", None, "app/1")], "z"),
    "earliest passes over undated": ("landing", [("z", None, "app/1"), ("b", FEB, "app/1"), ("a", JAN, "crm/1")], "a"),
    "earliest breaks ties alike": ("landing", [("a", JAN, "app/1"), ("z", JAN, "crm/1")], "a"),
    "frequency spans sources": ("browser", [("a", JAN, "app/1"), ("a", FEB, "crm/1"), ("z", MAR, "app/1")], "a"),
    "most frequent ties go to the latest": ("browser", [("z", JAN, "app/1"), ("a", FEB, "crm/1")], "a"),
    "priority beats time": ("name", [("z", MAR, "app/1"), ("a", JAN, "crm/1")], "a"),
    "priority takes a source's latest": ("name", [("z", JAN, "crm/1"), ("a", FEB, "crm/1"), ("y", MAR, "app/1")], "a"),
    "an unlisted source comes last": ("name", [("z", MAR, "web/1"), ("a", JAN, "app/1")], "a"),
    "an unlisted source still counts": ("name", [("a", MAR, "web/1"), ("", MAR, "crm/1")], "a"),
    "priority defaults to the order of sources": ("owner", [("a", JAN, "app/1"), ("z", MAR, "crm/1")], "a"),
}  # fmt: skip


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("traits"))
    folder.configure(traits=TRAITS, internal_domains=["Acme.example"], entity_types=["person", "group", "task"])
    files = {place: [] for place in ("app/1", "app/2", "crm/1", "crm/2", "web/1")}
    for claim, (name, sightings, _) in CONTESTS.items():
        for value, at, place in sightings:
            files[place] += trait(f"user_id:{claim}", name, value, at)
    typed = {"seat count": "1,200.0", "spend": "$1,234.50", "vip": "Yes", "born": "25 March 1990"}
    for rows in (
        *(trait("user_id:odd", name, name) for name in ODD_NAMES),
        trait("user_id:odd", "entity_id", "mine"),
        trait("user_id:odd", "Plan", "old", JAN) + trait("user_id:odd", " plan", "new", FEB),
        *(trait("user_id:typed", name, value, JAN) for name, value in typed.items()),
        trait("user_id:typed", "renews", "2025-01-01T10:00+02:00") + trait("user_id:typed", "seat_count", "many", FEB),
        trait("user_id:merged", "landing", "/late", FEB) + trait("anonymous_id:c1", "landing", "/early", JAN),
        event("e1", MAR) + trait("user_id:evented", "plan", "a", event="e1"),
        trait("user_id:evented", "plan", "z", FEB),
        2 * trait("user_id:twice", "browser", "z", JAN, "e2") + trait("user_id:twice", "browser", "a", FEB, "e3"),
        record("user_id:moved", "email:z@x.example", at=JAN) + record("user_id:moved", "email:a@x.example", at=FEB),
        record("user_id:told", "email:b@x.example", at=FEB) + trait("user_id:told", "email", "c@x.example", JAN),
        trait("user_id:told", "is_active", "no"),
        record("email:staff@acme.example") + record("email:sub@eu.acme.example") + record("domain:acme.example"),
        record("email:near@notacme.example") + record("email:far@acme.example.net"),
        record("email:dot@acmexexample.io"),
        record("user_id:left", "email:old@acme.example", at=JAN) + record("user_id:left", "email:n@x.example", at=FEB),
        trait("email:bot@acme.example", "internal", "false") + trait("user_id:trait", "email", "T@ACME.example"),
        record("user_id:first", at=FEB) + record("user_id:tied", at=JAN) + record("user_id:dated"),
    ):  # fmt: skip
        files["app/1"] += rows
    files["crm/1"] += record("user_id:first", at=JAN) + record("user_id:tied", at=JAN) + record("user_id:dated", at=MAR)
    for place, rows in files.items():
        folder.put(rows, source=place.split("/")[0], file=place.split("/")[1])
    folder.configure(sources=[snapshot_source("hr")])
    kept = {"email": "kept@x.example", "landing": "/first", "title": "Clerk"}
    export(folder, "hr", "2025-01-01", kept, {"email": "gone@x.example", "title": "Clerk", "landing": "/first"})
    folder.build()
    export(folder, "hr", "2025-02-01", kept | {"title": "", "landing": "/second"})
    return folder.put(record("user_id:merged", "anonymous_id:c1", at=MAR), file="3").build()


def profile(folder, who, columns):
    [row] = folder.rows(f"""
        select {columns} from entities semi join entity_identifiers_to_entity_id as ids
            on entities.entity_id = ids.entity_id and identifier_value = $${who}$$""")
    return row


@pytest.mark.parametrize("claim", CONTESTS)
def test_one_value_wins(built, claim):
    name, _, winner = CONTESTS[claim]
    assert profile(built, claim, name) == (winner,)


def test_the_winner_names_its_source_and_time(built):
    entity_id = built.ids()["user_id:priority beats time"]
    found = built.rows(f"select source, occurred_at from resolved_entity_traits where entity_id = '{entity_id}'")
    assert found == [("crm", JAN)]


def test_earliest_looks_at_both_sides_of_a_later_merge(built):
    assert profile(built, "merged", "landing") == ("/early",)


def test_an_undated_value_takes_its_events_time(built):
    assert profile(built, "evented", "plan") == ("a",)


def test_an_event_delivered_twice_counts_once_towards_most_frequent(built):
    assert profile(built, "twice", "browser") == ("a",)


def test_any_name_becomes_a_column(built):
    assert profile(built, "odd", ", ".join(map(quote, ODD_NAMES))) == tuple(ODD_NAMES)
    assert profile(built, "odd", "trait_entity_id, plan") == ("mine", "new")


def test_typed_traits_are_converted_and_a_bad_value_gives_way(built):
    assert profile(built, "typed", "seat_count, spend, vip, born, renews, unused") == (
        *(1200, Decimal("1234.5"), True),
        *(date(1990, 3, 25), datetime(2025, 1, 1, 8), None),
    )
    assert built.rows("select value from rejected_rows") == [("many",)]


def test_a_later_snapshot_ends_what_it_lacks(built):
    assert profile(built, "kept@x.example", "title, landing") == (None, "/first")
    assert profile(built, "gone@x.example", "title, landing") == (None, None)


def test_email_and_is_active_have_defaults_that_a_trait_beats(built):
    assert profile(built, "moved", "email, is_active") == ("a@x.example", True)
    assert profile(built, "told", "email, is_active") == ("c@x.example", False)


def test_internal_follows_the_domains_unless_a_trait_says_otherwise(built):
    found = built.rows("select lower(coalesce(email, domain)) from entities where internal order by 1")
    assert [name for (name,) in found] == [
        "acme.example",
        "n@x.example",
        "staff@acme.example",
        "sub@eu.acme.example",
        "t@acme.example",
    ]


def test_primary_source_saw_the_entity_first(built):
    assert profile(built, "first", "primary_source, first_seen_at, last_updated_at") == ("crm", JAN, FEB)
    assert profile(built, "tied", "primary_source") == ("app",)
    assert profile(built, "dated", "primary_source") == ("crm",)


@pytest.mark.parametrize(
    ("name", "column"), [("İndirim", "indirim"), ("ΠΟΣΟΣ", "ποσοσ"), ("Paid\xa0Seats", "paid_seats")]
)
def test_a_rule_finds_its_trait_however_it_is_spelled(project, name, column):
    project.configure(traits={name: {"type": "integer"}})
    project.put(trait("user_id:1", name, "1200"), trait("user_id:1", name, "many")).build()
    assert project.rows(f"select {quote(column)} from entities") == [(1200,)]
    assert project.rows("select value from rejected_rows") == [("many",)]
