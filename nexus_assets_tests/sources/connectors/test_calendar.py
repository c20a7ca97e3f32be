import gzip
import json
from datetime import datetime

import pytest

from nexus_assets.errors import NexusError

START = "DTSTART;TZID=America/New_York:20240301T100000"
FIXED_ZONE = """BEGIN:VTIMEZONE
TZID:Office
BEGIN:STANDARD
DTSTART:16010101T000000
TZOFFSETFROM:{0}
TZOFFSETTO:{0}
END:STANDARD
END:VTIMEZONE
"""


def event(*lines, uid="m1", stamp="20240301T000000Z"):
    return "\n".join(["BEGIN:VEVENT", f"UID:{uid}", f"DTSTAMP:{stamp}", *lines, "END:VEVENT\n"])


def ics(*parts):
    return f"BEGIN:VCALENDAR\nVERSION:2.0\n{''.join(parts)}END:VCALENDAR\n".replace("\n", "\r\n")


@pytest.fixture
def times(read):
    def run(*parts, **options):
        rows = read("google_calendar", {"a.ics": ics(*parts)}, **options)
        assert rows("rejections", "value") == []
        return rows("events", "strftime(occurred_at, '%Y-%m-%d %H:%M')")

    return run


def test_a_meeting_is_stored_in_utc_and_a_cancelled_one_is_no_event(times):
    assert times(event(START), event(START, "STATUS:CANCELLED", uid="m2")) == ["2024-03-01 15:00"]


def test_whoever_declined_and_rooms_take_no_part(read):
    meeting = event(
        START,
        "ORGANIZER:MAILTO:Ann@acme.example",
        'ATTENDEE;CN="Lee, Ann";PARTSTAT=ACCEPTED:mailto:ann@acme.example',
        "ATTENDEE;PARTSTAT=DECLINED:mailto:bo@other.example",
        "ATTENDEE;CN=cy@gmail.com;PARTSTAT=NEEDS-ACTION:mailto:cy@gm\n ail.com",
        "ATTENDEE;EMAIL=di@gmail.com:urn:uuid:1234",
        "ATTENDEE;CUTYPE=ROOM:mailto:attic@acme.example",
        "ATTENDEE:mailto:c_1@group.calendar.google.com",
        "BEGIN:VALARM\nATTENDEE:mailto:alarm@acme.example\nEND:VALARM",
    )
    rows = read("google_calendar", {"a.ics.gz": gzip.compress(ics(meeting).encode())})
    assert rows("entity_identifiers", "identifier_value, role") == [
        ("acme.example", "organization"),
        ("ann@acme.example", "organizer"),
        ("cy@gmail.com", "attendee"),
        ("di@gmail.com", "attendee"),
    ]
    assert rows("entity_traits", "trait_value") == ["Ann Lee"]


def test_a_time_with_no_zone_is_in_the_calendars_and_else_in_the_sources(times):
    floating = event("DTSTART:20240301T100000"), event("DTSTART;VALUE=DATE:20240305", uid="m2")
    assert times(*floating, timezone="Europe/Berlin") == ["2024-03-01 09:00", "2024-03-04 23:00"]
    assert times("X-WR-TIMEZONE:Asia/Tokyo\n", *floating) == ["2024-03-01 01:00", "2024-03-04 15:00"]


def test_each_file_has_its_own_zone_definitions(times):
    meeting = event("DTSTART;TZID=Office:20240301T100000")
    assert times(FIXED_ZONE.format("-0500"), meeting) == ["2024-03-01 15:00"]
    assert times(FIXED_ZONE.format("+0100"), meeting) == ["2024-03-01 09:00"]


@pytest.mark.parametrize("end", ["COUNT=3", "UNTIL=20240315T140000Z", "UNTIL=20240315"])
def test_a_series_follows_the_local_clock_to_its_end(times, end):
    assert times(event(START, f"RRULE:FREQ=WEEKLY;{end}")) == [
        "2024-03-01 15:00",
        "2024-03-08 15:00",
        "2024-03-15 14:00",
    ]


def test_an_endless_series_stops_a_month_after_the_file_was_written(times):
    endless = event(START, "RRULE:FREQ=MONTHLY")
    later = event("DTSTART:20200101T000000Z", uid="m2", stamp="20240515T000000Z")
    assert [time[:7] for time in times(endless, later)] == [
        "2020-01",
        "2024-03",
        "2024-04",
        "2024-05",
        "2024-06",
    ]


def test_a_far_end_is_followed_for_two_years(times):
    assert len(times(event(START, "RRULE:FREQ=MONTHLY;UNTIL=99991231T235959Z"))) == 25


def test_a_day_that_never_comes_leaves_the_first_meeting(times):
    assert times(event(START, "RRULE:FREQ=MONTHLY;BYMONTH=2;BYMONTHDAY=30")) == ["2024-03-01 15:00"]


def test_a_series_is_the_same_from_icalendar_and_from_the_api(read):
    rules = ["RRULE:FREQ=WEEKLY;COUNT=5", "EXDATE;TZID=America/New_York:20240308T100000"]
    written = ics(
        event(START, *rules, "ATTENDEE:mailto:ann@x.org", "ATTENDEE;PARTSTAT=DECLINED:mailto:bo@x.org"),
        event("RECURRENCE-ID:20240315T140000Z", "DTSTART:20240316T090000Z", "ATTENDEE:mailto:bo@x.org"),
        event("RECURRENCE-ID:20240322T140000Z", "DTSTART:20240322T140000Z", "STATUS:CANCELLED"),
    )
    ann, bo = {"email": "ann@x.org"}, {"email": "bo@x.org"}
    items = [
        {
            "id": "e1",
            "iCalUID": "m1",
            "start": {"dateTime": "2024-03-01T10:00:00-05:00", "timeZone": "America/New_York"},
            "recurrence": rules,
            "attendees": [
                ann,
                bo | {"responseStatus": "declined"},
                {"email": "attic@x.org", "resource": True},
            ],
        },
        {
            "recurringEventId": "e1",
            "originalStartTime": {"dateTime": "2024-03-15T10:00:00-04:00"},
            "start": {"dateTime": "2024-03-16T09:00:00Z"},
            "attendees": [bo],
        },
        {
            "recurringEventId": "e1",
            "status": "cancelled",
            "originalStartTime": {"dateTime": "2024-03-22T14:00:00Z"},
        },
        {"id": "deleted", "status": "cancelled"},
        {"id": "flight", "eventType": "fromGmail", "start": {"date": "2024-03-01"}},
        {"id": "home", "eventType": "workingLocation", "start": {"date": "2024-03-01"}},
    ]
    for files in ({"a.ics": written}, {"b.json": json.dumps({"items": items}, indent=1)}):
        rows, where = read("google_calendar", files), "entity_type = 'person'"
        assert rows("entity_identifiers", "event_id, occurred_at, identifier_value", where) == [
            ("google_calendar:m1:20240301T150000Z", datetime(2024, 3, 1, 15), "ann@x.org"),
            ("google_calendar:m1:20240315T140000Z", datetime(2024, 3, 16, 9), "bo@x.org"),
            ("google_calendar:m1:20240329T140000Z", datetime(2024, 3, 29, 14), "ann@x.org"),
        ]
        assert rows("events", "count(*)") == [3]
        assert rows("rejections", "value") == []


@pytest.mark.parametrize(
    ("lines", "days"),
    [
        (["RRULE:FREQ=DAILY;COUNT=5", "EXRULE:FREQ=WEEKLY;BYDAY=SA,SU"], ["01 15", "04 15", "05 15"]),
        (["RRULE:"], ["01 15"]),
        (["RRULE:FREQ=WEEKLY;COUNT=3;BYDAY=MO, TU, FR"], ["01 15", "04 15", "05 15"]),
        (["RRULE:FREQ=DAILY;BYHOUR=10,16;COUNT=4", "EXDATE:20240302T150000Z"], ["01 15", "01 21", "02 21"]),
        (["RRULE:FREQ=DAILY;BYHOUR=10,16;COUNT=4", "EXDATE;VALUE=DATE:20240302"], ["01 15", "01 21"]),
        (["RRULE:FREQ=DAILY;COUNT=3", "EXDATE:20240301T100000,20240303T100000"], ["02 15"]),
    ],
    ids=["exrule", "empty-rule", "spaces", "one-of-a-day", "whole-day", "no-zone"],
)
def test_rules_and_exclusions_mean_what_the_standard_says(times, lines, days):
    assert times(event(START, *lines)) == [f"2024-03-{day}:00" for day in days]


def test_a_line_may_be_folded_inside_a_character(read):
    written = ics(event(START, "SUMMARY:Zoë and Łukasz")).encode().replace(b"\xc3\xab", b"\xc3\r\n \xab")
    assert read("google_calendar", {"a.ics": written})("events", "event_description") == ["Zoë and Łukasz"]


SERIES = [START, "RRULE:FREQ=DAILY;COUNT=2", "SEQUENCE:1"]
FROM_API = {"id": "m", "iCalUID": "m1", "sequence": 3, "start": {"dateTime": "2024-03-01T15:00:00Z"}}


@pytest.mark.parametrize(
    ("first", "second", "days"),
    [
        (ics(event(START)), ics(event(START, "STATUS:CANCELLED")), []),
        (ics(event(*SERIES)), ics("METHOD:CANCEL\n", event("SEQUENCE:2")), []),
        (ics(event(*SERIES)), ics("METHOD:CANCEL\n", event("RECURRENCE-ID:20240301T150000Z")), ["03-02"]),
        (ics(event(*SERIES)), ics(event("DTSTART:20240220T100000Z", "SEQUENCE:2")), ["02-20"]),
        (ics(event("DTSTART:20240220T100000Z", "SEQUENCE:2")), ics(event(*SERIES)), ["02-20"]),
        (ics(event(START, stamp="20240302T000000Z")), ics(event(START, "STATUS:CANCELLED")), ["03-01"]),
        (ics(event(START)), ics("METHOD:REPLY\n", event("DTSTART:20240220T100000Z")), ["03-01"]),
        (json.dumps(FROM_API), '{"id": "m", "status": "cancelled"}', []),
    ],
    ids=["cancelled", "series", "occurrence", "moved", "sequence-first", "stamp-next", "reply", "api"],
)
def test_the_newest_version_of_a_meeting_holds_across_files(read, first, second, days):
    rows = read("google_calendar", {"1": first, "2": second})
    assert rows("events", "strftime(occurred_at, '%m-%d')") == days
    assert rows("rejections", "value") == []


def test_a_file_past_the_limit_on_meetings_is_refused(read, monkeypatch):
    monkeypatch.setattr("nexus_assets.sources.connectors.calendar.MAX_MEETINGS", 3)
    rows = read("google_calendar", {"a.ics": ics(event(START, "RRULE:FREQ=DAILY;COUNT=3"))})
    assert rows("events", "count(*)") == [3]
    with pytest.raises(NexusError, match=r"^a\.ics: it has more than 3 meetings"):
        read("google_calendar", {"a.ics": ics(event(START, "RRULE:FREQ=DAILY;COUNT=4"))})


def test_trailing_spaces_and_windows_text_change_nothing(read):
    written = ics(event(START, "SUMMARY:Café with \n Zoë")).replace("VEVENT", "VEVENT ").replace("Z\r", "Z\t\r")
    rows = read("google_calendar", {"a.ics": written.encode("cp1252")})
    assert rows("events", "event_description") == ["Café with Zoë"]


def test_the_latest_revision_of_a_meeting_counts(times):
    assert times(event("DTSTART:20240302T100000Z", "SEQUENCE:1"), event(START)) == ["2024-03-02 10:00"]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["DTSTART;TZID=Nowhere:20240301T100000"], "unknown time zone Nowhere"),
        (["DTSTART:soon"], "DTSTART"),
        (["SUMMARY:Undated"], "no DTSTART"),
        ([START, "RRULE:FREQ=OFTEN"], "RRULE"),
        ([START, "RRULE:FREQ=DAILY;INTERVAL=0"], "INTERVAL"),
        ([START, "RRULE:FREQ=SECONDLY"], "too fine"),
        ([START, *["RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30"] * 50], "more than 5 rules"),
    ],
)
def test_an_unreadable_meeting_is_rejected_and_the_rest_are_read(read, lines, cause):
    rows = read("google_calendar", {"a.ics": ics(event(*lines), event(START, uid="m2"))})
    assert rows("events", "event_id") == ["google_calendar:m2"]
    [(event_id, value)] = rows("rejections", "event_id, value")
    assert event_id == "google_calendar:m1"
    assert cause in value


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (ics(event("DTSTART:19000101T100000Z", "RRULE:FREQ=HOURLY")), "'m1' repeats more than 20,000 times"),
        (ics(event(START))[:-30], "cut short"),
        ("Subject,Start Date\n", "not an iCalendar file"),
        ("", "not an iCalendar file"),
        ('{"name": "Ann"}', "not Calendar API events"),
    ],
    ids=["limit", "cut", "csv", "empty", "other-json"],
)
def test_an_unusable_file_is_named_with_its_cause(read, content, cause):
    with pytest.raises(NexusError, match=f"^a.ics: .*{cause}"):
        read("google_calendar", {"a.ics": content})
