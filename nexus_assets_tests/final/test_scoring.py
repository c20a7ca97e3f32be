"""Interaction scores, worked out by hand and checked against a plain sum over several runs."""

import random
from datetime import datetime, timedelta

import pytest

from nexus_assets_tests.projects import Folder, declaration, event, record

NOW = datetime(2025, 1, 1)
COUNTS = "email_interactions, meeting_interactions, total_interactions"


def interaction(name, age, kind, *who):
    """An event that many days before `NOW`."""
    named = [row for role, each in enumerate(who) for row in record(each, event=name, role=role)]
    return event(name, NOW - timedelta(age), kind=kind) + named


def pair(name):
    return f"user_id:{name}", f"group_id:{name}"


def scored(folder, name, columns="interaction_score"):
    [row] = folder.rows(f"select {columns} from relationships where relationship_type = '{name}'")
    return row


ROWS = [
    *(declaration(*pair(name), name, NOW) for name in ("mixed", "future", "apart", "twice", "merged")),
    interaction("now", 0, "email", *pair("mixed")),
    interaction("a quarter ago", 90, "meeting", *pair("mixed")),
    interaction("two quarters ago", 180, "calendar_event", *pair("mixed")),
    interaction("three quarters ago", 270, None, *pair("mixed")),
    interaction("next century", -40_000, "meeting", *pair("future")),
    interaction("past", 90, "call", *pair("future")),
    interaction("only a", 0, "email", "user_id:apart"),
    interaction("only b", 0, "email", "group_id:apart"),
    2 * interaction("repeated", 0, "email", *pair("twice"), "user_id:twice"),
    interaction("known", 90, "email", *pair("merged")),
    interaction("anonymous", 0, "email", "anonymous_id:c1", "group_id:merged"),
    interaction("both", 180, "email", "anonymous_id:c1", *pair("merged")),
]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return Folder(tmp_path_factory.mktemp("scoring")).put(*ROWS).build()


def test_weights_halve_every_90_days(built):
    assert scored(built, "mixed", f"interaction_score, {COUNTS}") == (1 + 3 / 2 + 3 / 4 + 1 / 8, 1, 2, 4)
    assert scored(built, "mixed", "first_interaction_at, last_interaction_at") == (NOW - timedelta(270), NOW)


def test_a_future_event_neither_counts_nor_ages_the_others(built):
    assert scored(built, "future", f"interaction_score, {COUNTS}") == (0.5, 0, 0, 1)


def test_ends_that_share_no_event_score_nothing(built):
    assert scored(built, "apart", f"interaction_score, {COUNTS}, last_interaction_at") == (0, 0, 0, 0, None)


def test_an_event_counts_once_however_often_it_is_delivered_or_names_an_end(built):
    assert scored(built, "twice", f"interaction_score, {COUNTS}") == (1, 1, 0, 1)


@pytest.mark.slow
def test_scores_follow_a_merge_a_newer_event_and_their_undoing(project):
    assert scored(project.put(*ROWS).build(), "merged") == (0.75,)
    project.put(record("user_id:merged", "anonymous_id:c1"), interaction("new", -90, "email", "user_id:x"), file="2")
    assert scored(project.build(), "merged") == (1.75 / 2,)
    assert scored(project, "twice") == (0.5,)
    assert scored(project.remove("2").build(), "merged") == (0.75,)


def test_weights_decay_and_scoring_itself_are_configurable(project):
    project.put(*ROWS).configure(
        relationship_recency_decay=0.25, relationship_event_weights={"email": 10, "meeting": 0}
    )
    assert scored(project.build(), "mixed") == (10 + 0 + 3 / 16 + 1 / 64,)
    project.configure(relationship_scoring_enabled=False).build()
    assert scored(project, "mixed", f"interaction_score, {COUNTS}, is_primary") == (None, None, None, None, True)


@pytest.mark.slow
def test_scores_kept_from_run_to_run_equal_a_plain_sum(project):
    chance = random.Random(3)
    people = [f"email:p{number}@x.example" for number in range(30)]
    for file in "12312":
        rows = [declaration(*chance.sample(people, 2), "knows", NOW) for _ in range(25)]
        rows += [record(*chance.sample(people, 2)) for _ in range(2)]
        for name in chance.sample(range(80), 25):
            kind = chance.choice(["email", "meeting"])
            rows.append(interaction(f"e{name}", chance.randrange(400), kind, *chance.sample(people, 4)))
        project.put(*rows, file=file).build()
        expected = project.rows("""
            with parts as (select distinct event_id, entity_id from entity_participants)
            select relationship_id, sum(
                if(event_type = 'meeting', 3, 1)
                * 0.5 ** (date_diff('day', occurred_at, (select max(occurred_at) from events)) / 90)
            )
            from relationships
            join parts as end_a on entity_a_id = end_a.entity_id
            join parts as end_b on entity_b_id = end_b.entity_id and end_a.event_id = end_b.event_id
            join events on end_a.event_id = events.event_id
            group by all""")
        found = project.rows(
            "select relationship_id, interaction_score from relationships where total_interactions > 0"
        )
        assert len(found) > 3
        assert dict(found) == pytest.approx(dict(expected), rel=1e-6)
