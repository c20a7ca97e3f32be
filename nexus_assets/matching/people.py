"""People's names as matching weighs them: part by part, with the comparison that the guards use."""

import re
from collections import Counter

from nexus_assets.identity.name_words import compare_words, is_known_given_name
from nexus_assets.identity.names import parse_name

MIDDLE_NAME, NAME_SUFFIX = "middle name", "name suffix"
"""Fields that only a name gives. No trait has a space in its name."""

COMMON_FAMILY_NAMES = frozenset(
    """
    adams ahmed ali allen anderson andersson baker bauer becker bernard brown campbell carter chan chen choi clark
    cohen costa das davies davis devi diaz dubois edwards evans fernandez ferrari fischer flores garcia gomez gonzalez
    green gupta hall hansen harris hassan hernandez hill huang hughes hussain ivanov jackson jansen jensen johansson
    johnson jones kaur kelly khan kim king kowalski kumar le lee lewis li lim lin liu lopez martin martinez meyer
    miller mitchell mohamed moore morris muller murphy nelson nguyen nielsen novak nowak oliveira park patel pereira
    perez pham ramirez rivera roberts robinson rodriguez rossi russo sanchez santos sato schmidt schneider scott shah
    sharma silva singh smith souza stewart suzuki takahashi tan tanaka taylor thomas thompson torres tran turner wagner
    walker wang weber white williams wilson wong wood wright wu xu yang yilmaz young zhang zhao zhou
    """.split()  # noqa: SIM905
)
"""So many people have these that they prove little, however seldom one table has them."""

_AS_WHOLE_NAME = {"whole": "{}", "given": ", {}", "family": "{},"}
_STRAY_DIGIT = re.compile(r"(?<=[a-z])\d(?=[a-z])")


def name_parts_of(written: str, name_part: str) -> list[dict[str, str]]:
    """The fields that a `whole` name, or a `given` or `family` name alone, has values for."""
    name = parse_name(_AS_WHOLE_NAME[name_part].format(_STRAY_DIGIT.sub("", written)))
    if name is None:
        return []
    given = _unhyphenated(name.given)
    # J. Robert goes by Robert.
    first = given[:2] if len(given) > 1 and len(given[0]) == 1 < len(given[1]) else given[:1]
    parts = [
        *(("first_name", word) for word in first),
        *((MIDDLE_NAME, word) for word in given[len(first) :]),
        ("last_name", " ".join(_unhyphenated(name.family))),
        (NAME_SUFFIX, name.generation),
    ]
    return [{"part": part, "text": text} for part, text in parts if text]


def given_name_level(one: str, other: str) -> str:
    """`different` is for two known names. Any other word that does not fit is `similar` or `unlike`."""
    if likeness := compare_words(one, other):
        return likeness
    if is_known_given_name(one) and is_known_given_name(other):
        return "different"
    shared = (Counter(one) & Counter(other)).total()
    return "similar" if one[:3] == other[:3] or shared >= max(3, 0.75 * len(one), 0.75 * len(other)) else "unlike"


def family_name_level(one: str, other: str) -> str | None:
    """`part` is one name of a double name."""
    ours, theirs = one.split(), other.split()
    if likeness := compare_words("".join(ours), "".join(theirs), is_given=False):
        return "typo" if likeness == "equal" else likeness
    return "part" if {*ours} <= {*theirs} or {*theirs} <= {*ours} else None


def _unhyphenated(words: tuple[str, ...]) -> list[str]:
    """A parsed name has `jeanluc` before `jean` and `luc`. The parts are enough here."""
    return [word for at, word in enumerate(words) if "".join(words[at + 1 : at + 3]) != word]
