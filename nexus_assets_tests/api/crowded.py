"""A project in which every list is longer than a page. It is built once for all the tests that only read it."""

from datetime import datetime, timedelta
from functools import cache

import pytest

from nexus_assets_tests.projects import Folder, declaration, event, record, trait

EVENTS = 2_000
CHAIN = 3_000
STATES = """
select entity_id, entity_type, 'level' as state_name, 'level ' || n as state_value,
    timestamp '2024-01-01' + to_days(n::integer) as state_entered_at
from resolved_entity_identifiers, range(30) as numbers (n)
where identifier_value = 'busy'
"""


@pytest.fixture(scope="session")
def crowded(tmp_path_factory):
    return _built(tmp_path_factory.getbasetemp() / "crowded")


def devices_in_conflict(count):
    """Pairs of users, `a0` and `b0` and so on, who each share a device."""
    for n in range(count):
        for day, side in enumerate("ab", 1):
            yield record(f"user_id:{side}{n}", f"device_id:d{n}", at=f"2024-01-0{day}")
            yield trait(f"user_id:{side}{n}", "name", f"{side.upper()} {n}")


@cache
def _built(root):
    folder = Folder(root).configure(phone_region="US", states=["levels"]).write("models/levels.sql", STATES)
    folder.put(record("phone:N/A"), source="junk")
    folder.put(*_names(), record("user_id:john", "email:jo@old.example"), file="names").build()
    folder.put(*_names(), file="names")
    chain = (record(f"code:c{n}", f"code:c{n + 1}") for n in range(CHAIN))
    rejected = (record(f"email:not an address {n}") for n in range(200))
    return folder.put(*_busy(), *devices_in_conflict(200), *chain, *rejected).build()


def _names():
    for n in range(20):
        yield from (trait(f"user_id:j{n}", name, f"Pat{n} Jones") for name in ("name", "display_name"))
    yield from (record("user_id:phone0", f"device_id:ios-0-{n}") for n in range(600))
    yield from (record(f"user_id:phone{n}", f"device_id:ios-{n}") for n in range(1, 11))
    yield record("user_id:john", "phone:(617) 555-0141")
    yield trait("user_id:john", "name", "Johnny Okafor", at="2024-01-01")
    yield trait("user_id:john", "name", "John Okafor", at="2024-02-01")
    yield trait("user_id:ines", "first_name", "Inés")
    yield trait("user_id:ines", "last_name", "García Weiß")
    yield trait("user_id:sean", "name", "Søren O\u2019Brien")
    yield trait("user_id:tim", "name", "Tim Jonesborough", at="2025-01-01")


def _busy():
    for n in range(EVENTS):
        # Events share times in fives, so that a page can end among equals.
        time = datetime(2024, 1, 1) + timedelta(hours=n // 5)
        yield event(f"e{n}", time)
        yield record("user_id:busy", at=time, event=f"e{n}")
    for n in range(31):
        yield trait("user_id:busy", "job title", f"Title {n}", at=datetime(2024, 1, n + 1))
        yield declaration("user_id:busy", f"domain:firm{n}.example", "membership")
        yield record(f"domain:firm{n}.example", event="e0")
