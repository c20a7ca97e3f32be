"""A project of values on which engines tend to disagree, and a second day's changes to it."""

from nexus_assets.api.finding import find
from nexus_assets.config.project import load_project
from nexus_assets.runtime.erasure.finding import plan_erasure, record_erasure
from nexus_assets_tests import projects
from nexus_assets_tests.projects import declaration, event, touchpoint, trait

ANN, BOB, ZOE = "email:ann@x.example", "email:bob@x.example", "email:zoë@bücher.example"
NOON = "2024-03-01 12:00:00"
ODD_NAMES = [
    "utm-source",
    "2fa",
    "order",
    "a.b",
    "back`tick",
    'say "hi"',
    "it's",
    "${x}",
    "Größe İ",
    "entity_id",
    "名前",
]
STATE = """
    select entity_id, entity_type, 'stage' as state_name, upper(event_name) as state_value,
        events.occurred_at as state_entered_at
    from entity_participants inner join events using (event_id)
    where event_name in ('signed up', 'paid') and events.occurred_at is not null
"""
INITIAL = """
    select entity_id, entity_type, 'Initial' as trait_name, upper(left(name, 1)) as trait_value, 'rule' as source
    from entities_with_names
"""


def record(*identifiers, **options):
    """With an edge id that is the same in every copy of the project."""
    return projects.record(*identifiers, **options, edge=repr((identifiers, options)))


def first_day(project):
    project.configure(
        entity_types={"person": {}, "group": {}, "task": {"resolve": False}},
        phone_region="US",
        internal_domains=["x.example"],
        identifiers={"nickname": {"normalize": "text"}},
        traits={
            "seats": {"type": "integer"},
            "plan": {"rule": "most_frequent"},
            "origin": {"rule": "earliest"},
            "tag": {"rule": "list"},
            "low": {"rule": "min"},
        },
        relationship_types={"assignment": {"exclusive": "b"}},
        attribution={"conversions": ["paid"]},
        states=["stage"],
        computed_traits=["initial"],
    )
    project.write("models/stage.sql", STATE).write("models/initial.sql", INITIAL)
    names = "select entity_id, entity_type, trait_value as name from resolved_entity_traits where trait_name = 'name'"
    project.write("models/entities_with_names.sql", names)
    project.write("overrides.csv", _overrides("separate,person,email,cy@x.example,email,cy2@x.example,"))
    project.put(*_people(), *_guarded(), *_traits(), *_relationships(), *_events())
    project.put(record("email:joined@x.example", "email:later@x.example", at=NOON), file="link")
    rival = trait(ANN, "title", "ties with the other source", at=NOON)
    project.put(rival, event("e1", NOON, "signed up", value="2"), source="crm")
    return project.configure(sources=[_mapped(project)])


def second_day(project):
    """A merge, a split, a new trait and a new override."""
    project.remove("link").write("overrides.csv", _overrides("merge,person,email,bob@x.example,member_no,00417,"))
    late = "2024-04-01T00:00:00-07:00"
    return project.put(
        record(ZOE, "nickname:Straße", at=late, event="e9"),
        record("email:joined@x.example", at=late),
        record("email:later@x.example", at=late),
        trait(BOB, "brand new", "😀", at=late),
        declaration(ANN, "task/key:T-1", "assignment", at=late),
        event("e9", late, "paid"),
        file="2",
    )


def erase(project, value):
    """Record an erasure, as `nexus erase` does, and build."""
    loaded = load_project(project.root)
    with project.connect() as db:
        erasure = plan_erasure(db, loaded, [(find(db, loaded, value).entity_id, None)])
    record_erasure(loaded, erasure)
    return project.build()


def _overrides(row):
    return f"action,entity_type,identifier_type_a,identifier_value_a,identifier_type_b,identifier_value_b,note\n{row}\n"


def _people():
    yield record("email:Ann <ANN@X.example>", "phone:(202) 555-0143", "user_id:1", at=NOON, event="e1")
    yield record("email:\u00a0ann@x.example\u200b", "phone:+1 202 555 0143", at="2024-03-01T13:00:00+01:00")
    yield record(BOB, "user_id:2", "phone:n/a", event="e2", role="sender")
    yield record("email:ZOE\u0308@BÜCHER.example", "nickname:\uff3aoë  İ", at="1500-01-01")
    yield record("nickname:straße", "member_no:back\\slash")
    yield record("member_no:00417", at="not a time")
    # These two sort one way as UTF-8 and the other way as UTF-16.
    yield record("member_no:\uffee", "member_no:😀")
    yield record("email:cy@x.example", "email:cy2@x.example")
    yield record("domain:https://WWW.X.example/a", "group_id:g1", event="e1")
    yield record("task/key:T-1", "task/url:one")
    yield record("planet/name:Mars")


def _guarded():
    for number in range(5):
        yield record(f"email:p{number}@y.example", "phone:202-555-0199", at=NOON)
    for user in ("1", "2"):
        yield record(f"user_id:{user}", "device_id:shared", at=NOON, event=f"e{user}")
    yield record("device_id:shared", at="2024-03-02", event="after")
    yield record("user_id:3", "device_id:shared", at="2024-03-03")
    for number, name in enumerate(["Ida Vell", "I. Vell", "Öto Vell"]):
        yield record(f"crm_id:{number}v", "email:vells@y.example", at=NOON) + trait(f"crm_id:{number}v", "name", name)
    for number in range(11):
        yield record(f"crm_id:{number}d", "email:d@y.example") + trait(f"crm_id:{number}d", "name", "Di Roy")
    yield record("email:z.q@gmail.com") + record("email:zq+a@gmail.com") + record("domain:eu.x.example")
    for number in range(12):
        yield record(f"link_no:{number}x", f"link_no:{number + 1}x")


def _traits():
    for name in ODD_NAMES:
        yield trait(ANN, name, f" {name}\\n\t'%_ ")
    for value in ("\uffee", "😀", "Z", "a", ""):
        yield trait(ZOE, "title", value, at=NOON)
    yield trait(ANN, "title", "ties", at=NOON) + trait(ANN, "title", "undated")
    yield trait(ANN, "name", "ßeta") + trait(ZOE, "name", "ǆoë")
    yield trait(ANN, "seats", "12", at="2024-01-01") + trait(ANN, "seats", "many", at=NOON)
    for day, value in enumerate(["gold", "gold", "free"], 1):
        yield trait(BOB, "plan", value, at=f"2024-01-0{day}") + trait(BOB, "origin", f"{value}{day}", f"2024-01-0{day}")
    yield trait(BOB, "contract_value", "1234.5", event="e2") + trait(BOB, "is_active", "no")


def _relationships():
    firm = "domain:x.example"
    yield declaration(ANN, firm, "membership", at=NOON, entity_a_role="member")
    yield declaration(ANN, firm, "membership", at=NOON)
    yield declaration(ANN, "domain:other.example", "membership", is_primary="false")
    yield declaration(ANN, BOB, "friend", relationship_direction="bidirectional", at="2024-01-01")
    yield declaration(BOB, ANN, "friend", relationship_direction="bidirectional", at=NOON, is_active="false")
    yield declaration(BOB, "task/key:T-1", "assignment", at=NOON) + declaration(ZOE, "task/key:T-1", "assignment", NOON)
    yield declaration(ANN, "user_id:1", "friend")


def _events():
    yield event("e1", NOON, "signed up", "meeting") + event("e1", NOON, "signed up", "meeting", value="1e21")
    yield event("e2", "2024-03-10T02:30:00.123456-08:00", "paid", "email", value="0.1")
    yield event("e3", "2999-01-01", kind="meeting") + event("e4", "2023-11-05 01:30:00+05:45", "visit", "email")
    for each in ("e2", "e3", "e4"):
        yield record(ANN, event=each, role="recipient") + record("domain:x.example", event=each)
    yield touchpoint("e4", "2024-02-20", channel="Émail") + touchpoint("e1", NOON, utm_source="ads")


def _mapped(project):
    project.write("tickets.jsonl", '{"id": 42, "by": {"mail": "Bob@x.example"}, "at": "2024-11-03 01:30:00"}\n')
    person = {"type": "person", "identifiers": {"email": "by.mail"}, "traits": {"last ticket": "id"}}
    mapping = {"files": "tickets.jsonl", "occurred_at": "at", "event": {"name": "ticket"}, "entities": {"by": person}}
    project.write(
        "members_2024-01-01.csv", "id,email,tag,low,gone\n1,m@y.example,é,9,\n2,m@y.example,a,10,\n3,,b,,\n4,,,,\n"
    )
    project.write("members_2024-02-01.csv", "id,email,tag,low,gone\n1,m@y.example,é,9,\n2,n@y.example,a,10,\n3,,b,,1\n")
    member = {"type": "person", "identifiers": {"no": "id", "email": "email"}, "traits": {"tag": "tag", "low": "low"}}
    members = {"files": "members_*.csv", "snapshot": True, "deleted": "gone", "entities": {"member": member}}
    return {"name": "desk", "timezone": "America/New_York", "mappings": [mapping, members]}
