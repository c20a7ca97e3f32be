"""The limits that the manual states for a whole build, from both sides."""

import pytest

from nexus_assets.errors import NexusError
from nexus_assets_tests.projects import record, trait


def traits(count):
    return [trait("user_id:u1", f"t{number}", number) for number in range(count)]


def test_2000_trait_names_are_columns_and_more_than_2100_are_refused(project):
    project.put(*traits(2_000)).build()
    assert project.rows("select t0, t1999 from entities") == [("0", "1999")]
    with pytest.raises(NexusError, match="more than 2,100 trait names"):
        project.put(*traits(2_101)).build()


def test_more_than_500_state_names_are_refused(project):
    project.write(
        "models/flags.sql",
        """select entity_id, entity_type, 's' || range as state_name, 'on' as state_value,
            timestamp '2024-01-01' as state_entered_at
        from resolved_entity_identifiers, range(501)""",
    )
    with pytest.raises(NexusError, match="more than 500 state names"):
        project.put(record("user_id:u1")).configure(states=["flags"]).build()


def test_an_identifier_may_have_2000_bytes_and_a_record_10000_identifiers(project):
    longest, too_long = "code:" + "é" * 1_000, "code:" + "é" * 1_000 + "x"
    devices = [f"device_id:d{number}" for number in range(9_999)]
    project.put(record(longest), record(too_long), record("user_id:u1", *devices)).build()
    ids = project.ids()
    assert ids.keys() == {longest, "user_id:u1", *devices}
    assert len(set(ids.values())) == 2
    assert project.value("select count(*) from rejected_rows") == 1
