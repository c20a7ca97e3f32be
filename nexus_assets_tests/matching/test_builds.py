"""Matching as part of a build: settings, refusals, ids, incremental builds and erasure."""

import random

import pytest

from nexus_assets.errors import NexusError
from nexus_assets.matching import rounds
from nexus_assets_tests.engines.spark.awkward import erase
from nexus_assets_tests.erasure.searching import traces
from nexus_assets_tests.erasure.test_erase import HEADER
from nexus_assets_tests.matching.tables import PERSON, configure, merged, rows, strangers, suggested, write
from nexus_assets_tests.runtime.test_incremental import assert_equals_a_fresh_build

BOB, ROBERT = "Bob Smith|1970-03-04|12 Elm Street", "Robert Smith|1970-03-04|12 Elm St"
TWINS = ["Emma Stone|2001-04-09|3 Fir Close", "Olivia Stone|2001-04-09|3 Fir Close"]


def decide(project, *decisions):
    lines = (f"{action},person,id,{a},id,{b},\n" for action, a, b in map(str.split, decisions))
    return project.write("overrides.csv", HEADER + "".join(lines)).build()


@pytest.mark.slow
def test_matching_can_be_turned_on_and_off_and_ids_come_back(project):
    write(project, rows(PERSON, a=[BOB, ROBERT], twin=TWINS))
    before = configure(project, match=False).build().ids()
    assert (merged(project), suggested(project), project.rows("from matches")) == (set(), set(), [])

    configure(project).build()
    assert (merged(project), suggested(project)) == ({"a1 a2"}, {"twin1 twin2"})
    [(retired, live)] = project.rows("select * from (select columns('_id$') from entity_id_aliases)")[:1]
    assert {retired, live} == {before["id:a1"], before["id:a2"]}

    configure(project, match={"merge_above": "never", "review_above": 0.95}).build()
    assert (merged(project), suggested(project)) == (set(), {"a1 a2"})
    configure(project, match={"fields": {"birth_date": False, "address": False}}).build()
    assert merged(project) == set()
    assert configure(project, match=False).build().ids() == before
    assert project.rows("from match_candidates") == []


def test_a_decided_pair_is_not_asked_again_and_a_separation_holds_through_a_third_record(project):
    configure(write(project, rows(PERSON, a=[BOB, ROBERT, BOB], twin=TWINS)))
    decide(project, "separate a1 a3", "separate twin1 twin2")
    assert (merged(project), suggested(project)) == ({"a1 a2"}, set())
    decide(project, "merge twin1 twin2")
    assert (merged(project), suggested(project)) == ({"a1 a2 a3", "twin1 twin2"}, set())


def test_keys_and_limits_refuse_a_match(project):
    columns = "name birth_date address user_id email"
    table = rows(columns, key=[f"{BOB}|u1", f"{BOB}|u2", BOB], limit=[f"{TWINS[0]}||e{n}@x.example" for n in range(4)])
    write(project, table, columns=columns)
    configure(project, columns, identifiers=("id", "user_id", "email")).configure(identifiers={"email": {"limit": 3}})
    assert (merged(project.build()), suggested(project)) == ({"key1 key3", "limit1 limit2 limit3"}, set())


def test_a_phone_that_the_rules_refused_is_evidence_and_no_longer_a_conflict(project):
    write(project, rows(PERSON, a=["Carla Mendes|||2025550117", "Carla Mendez|||2025550117"]))
    configure(project, identifiers=("id", "phone")).build()
    assert (merged(project), project.rows("from identity_conflicts")) == ({"a1 a2"}, [])


@pytest.mark.slow
def test_rows_with_no_id_are_matched_and_keep_their_ids_when_the_file_is_sorted(project):
    table = rows(PERSON, a=[BOB, BOB, ROBERT, "John Brown", "John Brown"])
    before = configure(write(project, table), identifiers=()).build().ids()
    assert (len(before), len(set(before.values()))) == (5, 3)
    assert write(project, table[::-1]).build().ids() == before

    table = rows(PERSON, a=[f"{BOB}||bob@x.example", ROBERT, f"{BOB}||n/a"])
    configure(write(project, table), identifiers=("email",)).build()
    assert project.rows("select count(*), count(distinct entity_id) from entity_identifiers_to_entity_id") == [(3, 1)]


@pytest.mark.slow
def test_a_build_in_which_no_matched_field_changed_does_no_matching(project, monkeypatch):
    columns, table = f"{PERSON} title", rows(PERSON, a=[BOB, ROBERT], twin=TWINS)
    configure(write(project, table, columns=columns), columns).build()
    matched, match = [], rounds.match
    monkeypatch.setattr(rounds, "match", lambda *arguments: matched.append(1) or match(*arguments))

    write(project, [table[0] | {"title": "Chef"}], "2", columns).build()
    assert (matched, merged(project)) == ([], {"a1 a2"})
    assert project.value("select count(*) from entities where title = 'Chef'") == 1
    write(project, rows(PERSON, b=[BOB]), "2", columns).build()
    assert (matched, merged(project)) == ([1], {"a1 a2 b1"})


@pytest.mark.slow
def test_order_and_batching_do_not_change_the_result(project, tmp_path):
    draw, people = random.Random(0), strangers(12)

    def copy_of(row):
        name = row["name"][: -draw.choice([1, 99])] or row["name"]
        phone, email = f"202555010{draw.randrange(9)}", f"e{draw.randrange(40)}@x.example"
        copy = row | {"name": name, "phone": phone, "email": email}
        return {key: value for key, value in copy.items() if draw.random() < 0.8} | {"id": f"r{draw.randrange(70)}"}

    configure(project, identifiers=("id", "email", "phone"))
    for step in range(6):
        write(project, [copy_of(draw.choice(people)) for _ in range(draw.choice([2, 15]))], str(step % 4))
        a, b = draw.sample(range(70), 2)
        decide(project, f"{draw.choice(['merge', 'separate'])} r{a} r{b}")
        if step % 2:
            assert_equals_a_fresh_build(project, tmp_path / "fresh")
    assert project.rows("from matches")


@pytest.fixture
def rematched(monkeypatch):
    """How many entities each matching worked out again."""
    counts, match = [], rounds.match

    def counted(*arguments):
        found = match(*arguments)
        counts.append(found["b_key"].null_count)
        return found

    monkeypatch.setattr(rounds, "match", counted)
    return counts


@pytest.mark.slow
def test_a_small_change_is_matched_alone_unless_it_tips_an_estimate(project, tmp_path, rematched):
    people = strangers(380)
    again = [row | {"id": f"y{n}", "name": row["name"][:-1]} for n, row in enumerate(people)]
    cases = rows(PERSON, a=[BOB, ROBERT], b=["Ida Vell", "Ida Vell|1991-02-27"])
    configure(write(project, people + again[:194] + cases))
    write(project, rows(PERSON, twin=TWINS), "2").build()
    everyone = rematched[-1]

    write(project, rows(PERSON, twin=TWINS[:1], c=[BOB]), "2").build()
    assert 0 < rematched[-1] < everyone / 2
    assert "a1 a2 c1" in merged(project)
    assert "b1 b2" not in merged(project)
    assert_equals_a_fresh_build(project, tmp_path / "fresh")

    # With 200 duplicates, a name and little else is enough, also for entities that no new row comes near.
    write(project, again[194:204], "3").build()
    assert "b1 b2" in merged(project)
    assert_equals_a_fresh_build(project, tmp_path / "fresh")


def test_erasure_reaches_every_record_of_a_match_and_the_evidence(project):
    quill = ["Annika Quillfeather|1983-07-26|5 Heron Walk", "Anika Quillfeather|1983-07-26|5 Heron Walk"]
    configure(write(project, rows(PERSON, a=[*quill, "Olivia Marsh|1983-07-26|5 Heron Walk"], b=[BOB, ROBERT])))
    project.build()
    assert merged(project) == {"a1 a2", "b1 b2"}
    erase(project, "id:a1")
    (project.root / "crm/1.csv").rename(project.root.parent / "1.csv")
    assert traces(project, ["uillfeather", "nnika"]) == []
    assert set(project.ids()) == {"id:a3", "id:b1", "id:b2"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"match": "maybe"}, "write true, false, or settings"),
        ({"match": {"fields": {"ssn": "number"}}}, "fields.ssn: write false, or one of person_name"),
        ({"match": {"merge_above": 90}}, "merge_above: write a score from 0 to 1, or never"),
        ({"match": False, "identifiers": ()}, "'contact' needs identifiers, or else `match: true`"),
    ],
)
def test_a_wrong_setting_is_named(project, settings, message):
    with pytest.raises(NexusError, match=message):
        configure(project, **settings).build()
