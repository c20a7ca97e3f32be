"""No list is cut without its count and a way to the rest."""

import pytest

from nexus_assets import Nexus, NexusError
from nexus_assets.api.listings import LISTINGS, choices, read_rows, read_tally
from nexus_assets.api.paging import Window
from nexus_assets_tests.api.crowded import EVENTS


@pytest.fixture(scope="module")
def nexus(crowded):
    return Nexus(crowded.root)


def test_every_event_is_on_one_page(nexus):
    pages = [nexus.events("busy", limit=667, offset=offset) for offset in (0, 667, 1334)]
    assert {page.total for page in pages} == {EVENTS}
    assert len({event.event_id for page in pages for event in page}) == EVENTS


def test_every_list_of_a_profile_goes_on_where_it_stopped(nexus):
    first, rest = (nexus.lookup("busy", offset=offset) for offset in (0, 20))
    assert (first.state_count, first.relationship_count, first.event_count) == (30, 31, EVENTS)
    assert len({*first.states, *rest.states}) == 30
    assert len({*first.relationships, *rest.relationships}) == 31
    assert len({lost.value for each in (first, rest) for lost in each.traits[0].lost}) == 30


def test_an_event_lists_all_who_took_part(nexus):
    [event] = [each for each in nexus.events("busy", offset=EVENTS - 5) if each.event_id == "e0"]
    assert (len(event.participants), event.participant_count) == (5, 31)
    assert len({each.entity for n in (0, 20) for each in nexus.event("e0", offset=n).participants}) == 32
    with pytest.raises(NexusError, match="No event has the id"):
        nexus.event("nothing")


def test_each_count_of_the_status_is_the_length_of_its_list(nexus):
    status = nexus.status()
    counts = [
        *(("conflicts", {"rule": each.cause}, each.count) for each in status.conflicts),
        *(("rejections", {"reason": each.cause}, each.count) for each in status.rejections),
        *(("changes", {"run": "2", "action": name}, count) for name, count in status.last_run.changes.items()),
        *(("relationships", {"relationship_type": name}, count) for name, count in status.relationships.items()),
        *(("events", {"month": str(month)}, count) for month, count in status.events_by_month.items()),
        *(("identifiers", {"source": each.name}, each.identifiers) for each in status.sources),
        *(("sizes", {"size": band}, count) for band, count in status.sizes.items()),
    ]
    assert {name for name, _, count in counts if count} == set(LISTINGS)
    with nexus.results() as db:
        tallies = {name: read_tally(db, listing) for name, listing in LISTINGS.items()}
        for name, chosen, count in counts:
            last = read_rows(db, LISTINGS[name], tallies[name], chosen, "", Window(2, max(count - 1, 0)))
            assert (name, chosen, last.total, len(last)) == (name, chosen, count, min(count, 1))


def test_a_list_is_narrowed_by_facets_and_text(nexus):
    listing = LISTINGS["rejections"]
    with nexus.results() as db:
        tally = read_tally(db, listing)
        rows = read_rows(db, listing, tally, {"source": "app"}, "Address 19", Window(4))
    assert (rows.total, rows[0]["file"], rows[0]["field"]) == (11, "app/entity_identifiers/1.csv", "email")
    assert choices(tally, "field", {"source": "junk"}) == {"phone": 1}


def test_a_source_with_no_usable_rows_has_a_row_of_zeros(nexus):
    assert [(each.events, each.identifiers) for each in nexus.status().sources if each.name == "junk"] == [(0, 0)]
