import random
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest

from nexus_assets.compiler import planning
from nexus_assets_tests.projects import Folder, record

FROM_FILE = """
    select entity_id, entity_type, state_name, state_value, state_entered_at, state_exited_at
    from read_csv('states.csv', all_varchar = true)
    inner join entity_identifiers_to_entity_id on identifier_value = who
"""
ENTRIES = [
    ("ann", "Plan", "trial", "2024-01-01", ""),
    ("ann", "Plan", "paid", "2024-02-01", ""),
    ("ann", "Plan", "paid", "2024-02-01", ""),
    ("ann", "Plan", "paid", "2024-02-15", ""),
    ("ann", "order", "open", "2024-01-20 01:00:00+01", "2024-03-01"),
    ("bob", "plan", "paid", "2024-01-01", "2024-02-01"),
    ("bob", "plan", "trial", "2024-03-01", ""),
    ("bob", "plan", "", "2024-04-01", ""),
    ("cat", "valid_to", "leased", "2024-01-01", "2200-01-01"),
    ("cat", "valid_to", "owned", "2200-01-01", ""),
]


def day(month, number, year=2024):
    return datetime(year, month, number)


def with_entries(project, entries):
    lines = ["who,state_name,state_value,state_entered_at,state_exited_at", *map(",".join, entries)]
    project.write("states.csv", "\n".join(lines)).write("models/entries.sql", FROM_FILE)
    return project.configure(states=["entries"]).put(*(record(f"handle:{who}") for who in {e[0] for e in entries}))


def of(project, who, select):
    return project.rows(select.format(f"entity_id = '{project.ids()[f'handle:{who}']}'"))


def random_entries():
    choose = random.Random(5)
    for number in range(60):
        for name in ("x", "y"):
            for entered in choose.sample(range(1, 20), choose.randrange(5)):
                exited = choose.choice([None, entered + choose.randrange(9)])
                yield f"r{number}", name, choose.choice("ab"), entered, exited


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    dated = [(*names, str(day(1, a)), str(day(1, b)) if b else "") for *names, a, b in random_entries()]
    project = with_entries(Folder(tmp_path_factory.mktemp("states")), ENTRIES + dated)
    project.write(
        "models/unused.sql",
        """select entity_id, entity_type, 'ban' as state_name, 'on' as state_value, first_seen_at as state_entered_at
        from entity_identifiers_to_entity_id where false""",
    )
    return project.configure(states=["entries", "unused"]).build()


def test_an_interval_with_no_exit_ends_at_the_next_entry_of_its_name(built):
    select = "select state_name, state_value, state_entered_at, state_exited_at from states where {} order by 3"
    assert of(built, "ann", select) == [
        ("plan", "trial", day(1, 1), day(2, 1)),
        ("order", "open", day(1, 20), day(3, 1)),
        ("plan", "paid", day(2, 1), day(2, 15)),
        ("plan", "paid", day(2, 15), None),
    ]


def test_a_period_lasts_until_any_value_changes(built):
    select = """select plan, "order", valid_from, valid_to, is_current from entity_states where {} order by 3"""
    assert of(built, "ann", select) == [
        ("trial", None, day(1, 1), day(1, 20), False),
        ("trial", "open", day(1, 20), day(2, 1), False),
        ("paid", "open", day(2, 1), day(3, 1), False),
        ("paid", None, day(3, 1), None, True),
    ]


def test_an_entity_whose_states_have_ended_has_no_current_row(built):
    assert of(built, "bob", "select plan, valid_from, valid_to, is_current from entity_states where {} order by 2") == [
        ("paid", day(1, 1), day(2, 1), False),
        ("trial", day(3, 1), day(4, 1), False),
    ]


def test_a_state_that_ends_in_the_future_is_current_and_its_successor_is_not(built):
    select = "select state_valid_to, is_current from nexus_entity_states where {} order by valid_from"
    assert of(built, "cat", select) == [("leased", True), ("owned", False)]


def test_a_state_that_nobody_is_in_has_its_column(built):
    assert built.value("select count(ban) from entity_states") == 0


def test_periods_agree_with_a_day_by_day_reading_of_random_intervals(built):
    entries = list(random_entries())
    expected = {}
    for who, name, value, entered, exited in sorted(entries, key=lambda entry: entry[3]):
        later = [other[3] for other in entries if other[:2] == (who, name) and other[3] > entered]
        expected |= {(who, name, number): value for number in range(entered, exited or min(later, default=30))}
    periods = built.rows("""
        select identifier_value, x, y, day(valid_from), coalesce(day(valid_to), 30)
        from entity_states inner join entity_identifiers_to_entity_id using (entity_id)
        where identifier_value like 'r%' order by 1, 4""")
    found = {
        (who, name, number): value
        for who, *values, start, end in periods
        for name, value in zip("xy", values, strict=True)
        for number in range(start, end)
        if value
    }
    assert found == expected
    for one, other in pairwise(period for period in periods):
        assert one[0] != other[0] or one[4] < other[3] or (one[4] == other[3] and one[1:3] != other[1:3])


def test_a_merge_joins_two_timelines_and_time_alone_ends_a_state(project, monkeypatch):
    end = datetime.now(UTC).replace(tzinfo=None) + timedelta(days=1)
    entries = [
        ("ann", "plan", "basic", "2024-01-01", str(end)),
        ("annie", "plan", "pro", "2024-02-01", "2024-03-01"),
    ]
    with_entries(project, entries).build().put(record("handle:ann", "handle:annie"), file="2").build()
    assert project.rows("select plan, valid_from, valid_to, is_current from entity_states order by 2") == [
        ("basic", day(1, 1), day(2, 1), False),
        ("pro", day(2, 1), day(3, 1), False),
        ("basic", day(3, 1), end, True),
    ]

    class NextWeek(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + timedelta(days=7)

    monkeypatch.setattr(planning, "datetime", NextWeek)
    assert project.build().value("select count(*) from entity_states where is_current") == 0
