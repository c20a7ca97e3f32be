import pytest

from nexus_assets import Nexus
from nexus_assets.api.paging import Window
from nexus_assets.api.searching import read_index, search
from nexus_assets.errors import NexusError


@pytest.fixture(scope="module")
def nexus(crowded):
    return Nexus(crowded.root)


@pytest.mark.parametrize(
    ("text", "label", "matched", "other_name"),
    [
        ("Johnny Okafor", "John Okafor", None, "Johnny Okafor"),
        ("Okafor, John", "John Okafor", None, None),
        ("555-0141", "John Okafor", "phone:+16175550141", None),
        ("jo@old", "John Okafor", "email:jo@old.example", None),
        ("garcia", "Inés García Weiß", None, None),
        ("WEISS INE\u0301S", "Inés García Weiß", None, None),
        ("O'Brien", "Søren O\u2019Brien", None, None),
        ("soren obrien", "Søren O\u2019Brien", None, None),
    ],
)
def test_someone_is_found_as_people_type_and_by_what_they_once_had(nexus, text, label, matched, other_name):
    assert [(hit.entity.label, hit.matched, hit.other_name) for hit in nexus.search(text)] == [
        (label, matched, other_name)
    ]


@pytest.mark.parametrize(("text", "total"), [("jones", 21), ("ios-", 11), ("d199", 2), (",", 0), ("_", 0)])
def test_pages_of_hits_add_up_to_their_count(nexus, text, total):
    pages = [nexus.search(text, limit=8, offset=offset) for offset in range(0, total + 1, 8)]
    assert {page.total for page in pages} == {total}
    assert len({hit.entity for page in pages for hit in page}) == total


def test_a_whole_word_comes_before_a_part_of_one(nexus):
    assert nexus.search("jones", limit=21)[-1].entity.label == "Tim Jonesborough"


def test_a_misspelt_type_is_refused_and_not_taken_to_have_no_hits(nexus):
    with pytest.raises(NexusError, match="Did you mean 'person'"):
        nexus.search("jones", entity_type="persn")


def test_the_index_gives_the_same_answers(nexus):
    with nexus.results() as db:
        index = read_index(db)
    for text in ("jones", "Okafor, John", "555-0141", "user_id:a7", "a1", "nobody"):
        answers = []
        for each in (None, index):
            with nexus.results() as db:
                answers.append(search(db, nexus.project, text, None, Window(9, 1 if len(text) < 6 else 0), each))
        assert answers[0] == answers[1]
