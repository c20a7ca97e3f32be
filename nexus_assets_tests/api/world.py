"""One small project with every kind of thing to ask about. It is built once for all the tests that only read it."""

from functools import cache

import pytest

from nexus_assets import Nexus
from nexus_assets_tests.projects import Folder, declaration, event, record, trait

SCRIPT = "<script>alert(1)</script>"
MARKUP = "[bold]x :smile:"
FORMULA = '=HYPERLINK("x")'
DEVICES = 10_000

OVERRIDES = """action,entity_type,identifier_type_a,identifier_value_a,identifier_type_b,identifier_value_b,note
merge,person,email,eve@x.org,email,eve@home.org,Work and home
separate,person,email,twin1@x.org,email,twin2@x.org,Twins
"""
STATES = """
select entity_id, entity_type, 'plan' as state_name, state_value, state_entered_at
from resolved_entity_identifiers, (values ('trial', timestamp '2024-01-01'), ('paid', timestamp '2024-03-01'))
    as changes (state_value, state_entered_at)
where identifier_value = 'u1'
"""
SCORES = """
select entity_id, entity_type, 'tier' as trait_name, 'gold' as trait_value, 'model' as source
from resolved_entity_identifiers where identifier_value = 'u1'
"""


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    return _built(tmp_path_factory.getbasetemp() / "world")


@pytest.fixture
def nexus(world):
    return Nexus(world.root)


# Each folder of tests that imports the fixture gets its own copy of it.
@cache
def _built(root):
    folder = Folder(root).configure(
        entity_types={"person": {}, "group": {}, "task": {"resolve": False}},
        phone_region="US",
        identifiers={"work_email": {"normalize": "email"}},
        states=["plans"],
        computed_traits=["tiers"],
    )
    folder.write("overrides.csv", OVERRIDES).write("models/plans.sql", STATES).write("models/tiers.sql", SCORES)
    folder.put(*_ann_and_ben(), *_others(), *_awkward_text())
    folder.put(
        record("email:ann@x.org", "phone:(202) 555-0142", at="2024-01-05", event="call"),
        trait("email:ann@x.org", "name", "Annie", at="2024-01-05"),
        source="crm",
    )
    return folder.build()


def _ann_and_ben():
    return [
        event("signup", "2024-01-01 09:00", "signed up"),
        event("visit", "2024-02-01", "visited"),
        event("bens", "2024-03-01", "visited"),
        event("late", "2024-04-01", "paid", value=12.5),
        record("user_id:u1", "email:ann@x.org", at="2024-01-01 09:00", event="signup", role="user"),
        record("user_id:u1", "email:ann@x.org", at="2024-04-02", event="late", role="payer"),
        record("user_id:u1", "device_id:tablet", event="visit"),
        record("user_id:u2", "device_id:tablet", at="2024-03-01", event="bens"),
        record("user_id:u1", "device_id:tablet", at="2024-03-02"),
        record("domain:x.org", at="2024-01-01 09:00", event="signup"),
        trait("user_id:u1", "name", "Ann Lee", at="2024-02-01 15:00"),
        trait("user_id:u1", "tier", "bronze", at="2024-01-01"),
        trait("user_id:u2", "first_name", "Ben"),
        trait("user_id:u2", "last_name", "Lee"),
        trait("domain:x.org", "name", "Xylo Ltd"),
        declaration("user_id:u1", "domain:x.org", "membership", at="2024-02-01", entity_b_role="employer"),
        declaration("user_id:u1", "domain:old.org", "membership", at="2024-01-01"),
        declaration("user_id:u1", "domain:old.org", "membership", at="2024-02-01", is_active="false"),
        declaration("user_id:u2", "user_id:u1", "household", at="2024-03-01", entity_a_role="partner"),
    ]


def _others():
    return [
        *(record(f"email:desk{n}@x.org", "phone:+12025550199") for n in range(4)),
        record("email:eve@x.org"),
        record("email:eve@home.org"),
        record("email:twin1@x.org", "phone:+12025550177", at="2024-01-03"),
        record("email:twin2@x.org", "phone:+12025550177", at="2024-01-02"),
        record("user_id:k1", "device_id:d1", at="2024-01-05"),
        record("user_id:k2", "device_id:d1", at="2024-01-02"),
        record("user_id:k2", "device_id:d2", at="2024-01-05"),
        record("user_id:k3", "device_id:d2", at="2024-01-04"),
        record("user_id:42"),
        record("member_no:42"),
        record("email:both@x.org"),
        record("group/email:both@x.org"),
        record("work_email:w@x.org", "profile:https://x.org/w", "phone:N/A"),
        record("task/key:T-1"),
        record("task/alias:first"),
        record("task/alias:first", "task/key:T-1"),
        record("user_id:busy", "work_email:busy@x.org"),
        *(record("user_id:busy", f"anonymous_id:device-{n}") for n in range(DEVICES)),
    ]


def _awkward_text():
    return [
        event("odd", "2024-01-01", SCRIPT),
        record("user_id:script", f"handle:{SCRIPT}", event="odd"),
        trait("user_id:script", "name", SCRIPT),
        trait("user_id:markup", "name", MARKUP),
        trait("user_id:markup", "title", "\x1b[2Jgone"),
        trait("user_id:o'formula", "name", FORMULA),
        trait("user_id:o'formula", "=balance", "-5"),
        trait("user_id:o'formula", "title", "-2+3"),
    ]
