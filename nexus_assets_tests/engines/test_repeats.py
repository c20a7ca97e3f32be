import random
from collections import Counter

import duckdb
import numpy as np
import pytest

from nexus_assets.engines.duckdb.repeats import repeats
from nexus_assets_tests.projects import event


@pytest.mark.parametrize("size", [0, 1, 2, 5, 50, 5_000])
def test_each_number_that_repeats_is_found_once(size):
    numbers = random.Random(size).choices(range(-size // 3, size // 3 + 1), k=size)
    expected = sorted(number for number, count in Counter(numbers).items() if count > 1)
    assert list(repeats(np.array(numbers, np.int64))) == expected


def test_events_whose_ids_hash_alike_are_two_events(project):
    one, other = "person1223@firm437.com", "person1523@firm137.com"
    assert duckdb.execute("select hash(?) = hash(?)", [one, other]).fetchall() == [(True,)]
    project.put(event(one, "2024-01-01"), event(other, "2024-01-02")).build()
    assert project.rows("select event_id from events order by occurred_at") == [(one,), (other,)]
    assert project.value("select count(*) from work.repeated_events") == 0
