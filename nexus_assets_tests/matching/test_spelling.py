import pytest

from nexus_assets.identity.names import SPECIAL_WORDS
from nexus_assets.matching.people import name_parts_of
from nexus_assets.matching.spelling import date_of
from nexus_assets.vocabulary import NAME_PARTICLES


@pytest.mark.parametrize(
    ("written", "read"),
    [
        *((each, "1984-03-28") for each in ("19840328", "28031984", "03281984", "3/28/84", "28.03.1984", "1984/3/28")),
        *((each, "1984-03-28") for each in ("March 28th, 1984", "28-MAR-84", "3/28/1984 12:00 AM", "28 März 1984")),
        ("03/08/1984", "1984-03-08"),
        ("19841328", "1984-13-28"),
        ("about 1984", "1984"),
        ("soon", None),
        ("1/2/12345", None),
    ],
)
def test_a_date_is_read_however_it_is_written(written, read):
    assert date_of(written) == read


def test_the_parser_agrees_with_the_shortcut_that_sql_takes_for_plain_names():
    def parts(written, part):
        return [tuple(each.values()) for each in name_parts_of(written, part)]

    for word in sorted({"Ida", "x", "MacLeod", *NAME_PARTICLES} - SPECIAL_WORDS):
        given, family = ("first_name", word.lower()), ("last_name", word.lower())
        assert parts(f"{word} {word}", "whole") == [given, family]
        assert (parts(word, "given"), parts(word, "family")) == ([given], [family])
