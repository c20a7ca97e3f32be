import pytest

from nexus_assets import Nexus, NexusError
from nexus_assets_tests.projects import record


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("email:ann@x.org", "user_id:u1"),
        ("  ANN@X.org ", "user_id:u1"),
        ("Ann Lee <ann@x.org>", "user_id:u1"),
        ("mailto:ann@x.org", "user_id:u1"),
        ("202.555.0142", "user_id:u1"),
        ("phone: +1 202 555 0142", "user_id:u1"),
        ("https://www.X.org/about", "domain:x.org"),
        ("domain:ann@x.org", "domain:x.org"),
        ("W@X.ORG", "work_email:w@x.org"),
        ("profile:https://x.org/w", "work_email:w@x.org"),
        ("member_no:42", "member_no:42"),
        ("o'formula", "user_id:o'formula"),
    ],
)
def test_a_value_is_normalised_as_sources_are(world, typed, stored):
    assert Nexus(world.root).lookup(typed, limit=1, events=False).entity.entity_id == world.ids()[stored]


@pytest.mark.parametrize("typed", ["group:email:both@x.org", "group:both@x.org"])
def test_an_entity_type_settles_a_value_that_two_types_hold(nexus, typed):
    assert nexus.lookup(typed).entity.entity_type == "group"


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("42", "names 2 entities. Say which: 'user_id:42', 'member_no:42'"),
        ("both@x.org", "'group:email:both@x.org', 'person:email:both@x.org'"),
        ("nobody@x.org", "No entity has the identifier 'nobody@x.org'"),
        ("id2025550142", "No entity has the identifier"),
        ("U1", "No entity has the identifier"),
        ("", "No entity has the identifier"),
        ("ann lee", r"Did you mean 'Ann Lee' \(per_\w+\)\?"),
        ("emial:ann@x.org", "Did you mean 'email'"),
        ("phone:N/A", r"rejected \(placeholder\) in app/entity_identifiers/1.csv, row \d+, phone"),
        ("per_" + "0" * 32, "No entity has the id"),
    ],
)
def test_a_value_that_names_no_single_entity_says_why(nexus, typed, message):
    with pytest.raises(NexusError, match=message):
        nexus.lookup(typed)


def test_one_object_follows_retired_ids_across_builds(project):
    known = [record("email:a@x.org", at="2024-01-01"), record("user_id:u", at="2024-02-01")]
    before = project.put(*known, record("user_id:gone")).build().ids()
    nexus = Nexus()
    assert nexus.lookup(before["user_id:u"]).retired_id is None

    project.put(*known, record("email:a@x.org", "user_id:u", at="2024-03-01")).build()

    profile = nexus.lookup(before["user_id:u"])
    assert (profile.entity.entity_id, profile.retired_id) == (before["email:a@x.org"], before["user_id:u"])
    assert nexus.status().last_run.changes == {"birth": 0, "merge": 1, "split": 0, "retirement": 1}
    with pytest.raises(NexusError, match="no source names that entity any more"):
        nexus.lookup(before["user_id:gone"])


@pytest.mark.parametrize(
    ("text", "entity_type", "labels"),
    [
        ("lee", None, ["Ann Lee", "Ben Lee"]),
        ("LEE ben", None, ["Ben Lee"]),
        ("(202) 555-0142", None, ["Ann Lee"]),
        ("https://www.x.org/about", None, ["Xylo Ltd"]),
        ("member_no:42", None, ["42"]),
        ("twin", None, ["twin1@x.org", "twin2@x.org"]),
        ("l", "group", ["Xylo Ltd", "old.org"]),
        ("%", None, []),
    ],
)
def test_search_finds_names_and_parts_of_identifiers(nexus, text, entity_type, labels):
    assert [hit.entity.label for hit in nexus.search(text, entity_type=entity_type)] == labels
