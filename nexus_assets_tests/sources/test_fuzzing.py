"""A damaged file is read, or refused with a message. For a longer search, set FUZZ_ROUNDS and FUZZ_SEED."""

import io
import json
import os
import re
import zipfile
from contextlib import suppress
from datetime import UTC
from random import Random

import pytest

from nexus_assets.errors import NexusError
from nexus_assets.packaged import packaged
from nexus_assets.sources.connectors.calendar import read_meetings
from nexus_assets.sources.connectors.conversations import stage_conversations
from nexus_assets.sources.connectors.gmail import read_messages
from nexus_assets.sources.file_order import has_order
from nexus_assets.sources.formats.batches import File
from nexus_assets.sources.formats.files import read_text
from nexus_assets.sources.scratch import drop_tables

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 40))
SEED = os.environ.get("FUZZ_SEED", "1")
DEMO = packaged("data") / "sources"
WORKBOOK, SHEET = (DEMO / "seminars/sign_ins.xlsx").read_bytes(), "xl/worksheets/sheet1.xml"

CALENDAR = b"""BEGIN:VCALENDAR
X-WR-TIMEZONE:Europe/Berlin
BEGIN:VTIMEZONE
TZID:Office
BEGIN:STANDARD
DTSTART:16011028T030000
RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10
TZOFFSETFROM:+0200
TZOFFSETTO:+0100
END:STANDARD
END:VTIMEZONE
BEGIN:VEVENT
UID:m1
SEQUENCE:1
DTSTAMP:20240301T000000Z
DTSTART;TZID=Office:20240301T100000
DURATION:PT1H
RRULE:FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,FR;COUNT=6
EXRULE:FREQ=MONTHLY;BYMONTHDAY=15;UNTIL=20240601
EXDATE;TZID=Office:20240311T100000
RDATE;VALUE=PERIOD:20240302T100000Z/PT2H
ORGANIZER;CN="Lee, Ann":mailto:ann@x.org
ATTENDEE;PARTSTAT=ACCEPTED:mailto:bo@x.org
END:VEVENT
BEGIN:VEVENT
UID:m1
RECURRENCE-ID;RANGE=THISANDFUTURE:20240325T090000Z
DTSTART;VALUE=DATE:20240326
DTEND;VALUE=DATE:20240327
END:VEVENT
END:VCALENDAR
"""
MAIL = b"""From a at x.org  Mon Jan  1 10:00:00 2024
From: "'Vell, Ida' via List" <list@x.org>
X-Original-Sender: ida@x.org
To: Team: =?gb2312?B?zfXOsA==?= <w@x.org>, bo@x.org (Bo (Sales));
Date: Mon, 1 Jan 2024 10:00:00 +01:00 (CET)
Subject: =?utf-8?q?Zo=C3=AB?=
 =?windows-874?b?ytOq?=
Content-Type: text/plain; charset="GBK"
X-GM-THRID: 17
X-Gmail-Labels: Inbox,"a, b"

"""
MEETING = {
    "id": "e1",
    "iCalUID": "m1",
    "sequence": 1,
    "summary": "Tea",
    "updated": "2024-03-01T00:00:00Z",
    "start": {"dateTime": "2024-03-01T10:00:00-05:00", "timeZone": "America/New_York"},
    "end": {"date": "2024-03-02"},
    "recurrence": ["RRULE:FREQ=WEEKLY;COUNT=3"],
    "attendees": [{"email": "ann@x.org", "displayName": "Ann", "responseStatus": "accepted"}],
}
MESSAGE = {"id": "1", "threadId": "t", "internalDate": "1704103200000", "labelIds": ["INBOX"]}
MESSAGE["payload"] = {"headers": [{"name": "From", "value": "Ann <ann@x.org>"}]}
CALL = {"type": "group", "userId": "u", "groupId": 1, "traits": {"a": {"b": [1]}}, "timestamp": "2024-03-01T00:00:00Z"}

PIECES = [
    *(bytes([byte]) for byte in b"\0\r\n\t \"'\\,;:=@<>()[]{}-.*$\x1a\x1b\x80\xc3\xff"),
    *(b"0", b"-1", b"9999", b"00010101", b"99991231", b"9" * 30, b"1e999", b"\\ud800", b"\xef\xbb\xbf", b"=?x?q?=?="),
    *(b"HOURLY", b"YEARLY", b"DAILY", b";BYSETPOS=400", b";BYWEEKNO=53", b";BYHOUR=25", b";BYMONTH=2;BYMONTHDAY=30"),
    *(b"(" * 3_000, b"[" * 3_000, b" " * 30_000, b"a@" * 15_000, b"=?a?b?" * 5_000),
]
ODD_VALUES = [None, True, -1, 1e300, 10**30, "", "x", "\0", "\ud800", "\n", [], [None], [[]], {}, {"": 1}, {"a": {}}]


def damaged(content, random):
    for _ in range(random.randint(1, 3)):
        parts = re.findall(rb"[A-Za-z]+|\d+|.", content, re.DOTALL) if random.random() < 0.7 else content.splitlines(1)
        place = random.randrange(len(parts) or 1)
        new = random.choice([b"", random.choice(PIECES), random.choice(PIECES), random.choice(parts or PIECES)])
        parts[place : place + random.choice([0, 1, 1])] = [new]
        content = b"".join(parts)
    return content


def with_odd_values(value, random):
    if random.random() < 0.08:
        return random.choice(ODD_VALUES)
    if isinstance(value, dict):
        return {key: with_odd_values(inner, random) for key, inner in value.items()}
    return [with_odd_values(inner, random) for inner in value] if isinstance(value, list) else value


def as_table(folder, name):
    read_text(folder.db, folder.root, {1: name})


def as_sheet(folder, name):
    """Damage to the zip file itself seldom reaches what is inside it."""
    with zipfile.ZipFile(io.BytesIO(WORKBOOK)) as whole, zipfile.ZipFile(folder.root / "a.xlsx", "w") as copy:
        for member in whole.namelist():
            copy.writestr(member, (folder.root / name).read_bytes() if member == SHEET else whole.read(member))
    as_table(folder, "a.xlsx")


def as_mail(folder, name):
    stage_conversations(folder.db, read_messages([File(1, name, folder.root / name)], None, UTC))


def as_calendar(folder, name):
    stage_conversations(folder.db, read_meetings([File(1, name, folder.root / name)], None, UTC, {}))


def as_calls(folder, name):
    for shape in folder.read(f"{{connector: segment, files: {name}}}").selects:
        folder.rows(shape, "*")


SEEDS = {
    "a.csv": (as_table, b'Report\n\nId,Name,Name\n1,"Doe, ""J""",x\r\n2,"a\nb",\nTotal,2,\n'),
    "tidy.csv": (as_table, (DEMO / "salesforce/users.csv").read_bytes()),
    "a.xlsx": (as_table, WORKBOOK),
    "sheet.xml": (as_sheet, zipfile.ZipFile(io.BytesIO(WORKBOOK)).read(SHEET)),
    "a.json": (as_table, [MEETING, MEETING]),
    "a.mbox": (as_mail, MAIL * 2),
    "mail.json": (as_mail, {"messages": [MESSAGE, {"raw": "RnJvbTogYUB4Lm9yZw"}]}),
    "a.ics": (as_calendar, CALENDAR),
    "calendar.json": (
        as_calendar,
        {"timeZone": "UTC", "items": [MEETING, {"id": "e1", "status": "cancelled"}, MEETING]},
    ),
    "calls.json": (as_calls, CALL),
}


@pytest.mark.parametrize("name", SEEDS)
def test_a_damaged_file_is_read_or_refused(folder, name):
    (read, seed), random = SEEDS[name], Random(SEED + name)
    # Segment's queries take long to plan.
    for _ in range(ROUNDS // 10 if read is as_calls else ROUNDS):
        if isinstance(seed, bytes):
            content = damaged(seed, random)
        else:
            content = json.dumps(with_odd_values(seed, random)).encode()
            content = damaged(content, random) if random.random() < 0.3 else content
        folder.write(name, content)
        with suppress(NexusError):
            read(folder, name)
        drop_tables(folder.db)


def test_any_names_can_be_put_in_order():
    random, parts = Random(SEED), ["2025", "13", "01", "0", "99", "-", "_", ".", "may", "dec", " ", "T", "/", "٣"]
    for _ in range(ROUNDS):
        names = {"".join(random.choices(parts, k=7)) for _ in range(3)}
        assert has_order(names) == has_order(sorted(names))


def workbook_without_sheets():
    with zipfile.ZipFile(io.BytesIO(WORKBOOK)) as whole, zipfile.ZipFile(content := io.BytesIO(), "w") as copy:
        for member in whole.namelist():
            copy.writestr(member, re.sub(rb"<sheet [^>]*>", b"", whole.read(member)))
    return content.getvalue()


DIRECTORY = WORKBOOK.index(b"PK\1\2")
FOUND_BY_FUZZING = {
    "version.xlsx": (
        as_table,
        WORKBOOK[: DIRECTORY + 6] + b"\xf3" + WORKBOOK[DIRECTORY + 7 :],
        "not a readable workbook",
    ),
    "offset.xlsx": (as_table, WORKBOOK[:-4] + b"\x12" + WORKBOOK[-3:], "not a readable workbook"),
    "no_sheets.xlsx": (as_table, workbook_without_sheets(), "has no sheets"),
    "deep.json": (as_table, b'{"a": ' + b"[" * 3_000 + b"}", "nested more than"),
    "zone_rule.ics": (as_calendar, CALENDAR.replace(b"FREQ=YEARLY;", b"FREQ=YEARLY\x1a"), "not valid iCalendar"),
    "zone_hang.ics": (as_calendar, CALENDAR.replace(b"FREQ=YEARLY", b"FREQ=SECONDLY"), "does not repeat yearly"),
    "zone_end.ics": (as_calendar, CALENDAR.replace(b"BEGIN:VTIMEZONE", b"X:Y"), "not valid iCalendar"),
}


@pytest.mark.parametrize("name", FOUND_BY_FUZZING)
def test_a_file_that_crashed_its_parser_is_refused_by_name(folder, name):
    read, content, cause = FOUND_BY_FUZZING[name]
    folder.write(name, content)
    with pytest.raises(NexusError, match=f"^{name}: .*{cause}"):
        read(folder, name)
