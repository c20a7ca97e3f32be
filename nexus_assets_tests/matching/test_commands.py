"""`nexus review` and `nexus evaluate`."""

import json

import pytest

from nexus_assets_tests.erasure.searching import nexus
from nexus_assets_tests.matching.tables import configure, rows, write
from nexus_assets_tests.projects import Folder

COLUMNS = "name birth_date address truth"
TABLE = rows(
    COLUMNS,
    # Three records merge, and the answer says that one of them should not have.
    bob=["Bob Smith|1970-03-04|12 Elm St|A", "Robert Smith|1970-03-04|12 Elm St|A", "Rob Smith|1970-03-04|12 Elm St|B"],
    twin=["Emma Stone|2001-04-09|3 Fir Close|C", "Olivia Stone|2001-04-09|3 Fir Close|C"],
    name=["Ida Vell|||D", "Ida Vell|||E"],
)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return configure(write(Folder(tmp_path_factory.mktemp("commands")), TABLE, columns=COLUMNS), COLUMNS).build()


def test_review_lists_the_best_pair_first_with_its_evidence(built):
    answer = json.loads(nexus(built, "review", "--json").output)
    assert [(each["a"]["identifier_value"], each["evidence"][-1]["level"]) for each in answer["candidates"]] == [
        ("twin1", "could be twins"),
        ("name1", "could be namesakes"),
    ]
    shown = " ".join(nexus(built, "review", "--limit", "1").output.split())
    assert shown.startswith("2 pairs to review 0.80 Emma Stone and Olivia Stone id:twin1 id:twin2")
    assert "first_name different emma olivia" in shown
    assert shown.endswith("1 more: go on with --offset 1")


def test_evaluate_counts_pairs_and_shows_the_mistakes(built):
    [found] = json.loads(nexus(built, "evaluate", "--truth", "Truth", "--json").output)["evaluations"]
    assert [found[name] for name in ("records", "entities", "true_entities")] == [7, 5, 5]
    assert [found[name] for name in ("precision", "recall", "f1")] == pytest.approx([1 / 3, 1 / 2, 2 / 5])
    [wrong], [missed] = found["wrong_merges"], found["missed_merges"]
    assert (wrong["pairs"], [(part["truth"], part["records"]) for part in wrong["parts"]]) == (2, [("A", 2), ("B", 1)])
    assert (missed["pairs"], [part["example"] for part in missed["parts"]]) == (1, ["id:twin1", "id:twin2"])
    assert "Precision 0.3333 1 of 3 pairs" in " ".join(nexus(built, "evaluate", "--truth", "truth").output.split())


@pytest.mark.parametrize(
    ("truth", "message"), [("trutg", "Did you mean 'truth'?"), ("name", "cannot also be the answer")]
)
def test_evaluate_refuses_an_answer_that_is_missing_or_is_matched_on(built, truth, message):
    result = nexus(built, "evaluate", "--truth", truth)
    assert (result.exit_code, message in result.output) == (1, True)
