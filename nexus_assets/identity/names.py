"""The one comparison of people's names, which the guards and matching both use."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from anyascii import anyascii

from nexus_assets import vocabulary
from nexus_assets.identity.name_words import compare_words, is_known_given_name

Verdict = Literal["agree", "clash", "neither"]

_ASIDE = re.compile(r"\([^)]*\)|\[[^]]*]|\s[-\u2013|]\s.*")
_NOT_ONE_NAME = re.compile(r"[@&+/\d]|\sand\s")
_PUNCTUATION = re.compile(r"[^a-z,-]+")
_GENERATIONS = {"sr": "sr", "snr": "sr", "senior": "sr", "jr": "jr", "jnr": "jr", "junior": "jr", "ii": "jr"}
_GENERATIONS |= {"iii": "iii", "iv": "iv"}
_NO_WORD = frozenset(["unknown", "undefined", "null", "none", "fnu", "lnu"])
_MOST_NAMES = 50
"""No person has more. An address that does, such as a mailing list's, is taken to have none."""
_FAMILY_FIRST_SCRIPTS = frozenset(["CJK", "HANGUL", "HIRAGANA", "KATAKANA"])

SPECIAL_WORDS = frozenset(
    [*vocabulary.TITLES, *_GENERATIONS, *_NO_WORD, "and", *" ".join(vocabulary.PLACEHOLDER_NAMES).split()]
)
"""The words that `parse_name` may not take as they stand."""


class Name(NamedTuple):
    """A name as words in lower case, without accents or titles."""

    given: tuple[str, ...]
    """First and middle names. `Jean-Luc` gives `jeanluc`, `jean` and `luc`."""
    family: tuple[str, ...]
    generation: str = ""
    """One of `sr`, `jr`, `iii` and `iv`, if the name has one."""
    script: str = "LATIN"


@lru_cache(maxsize=1 << 17)
def parse_name(text: str) -> Name | None:
    """Reads `Ida Vell` or `Vell, Ida`, and so `, Ida` or `Vell,` for one part alone. None if it names nobody."""
    text = _ASIDE.sub(" ", text).strip()
    if _NOT_ONE_NAME.search(text.lower()):
        return None
    script = "LATIN" if text.isascii() else _script(text)
    if script in _FAMILY_FIRST_SCRIPTS:
        return _family_first(text)
    folded = _PUNCTUATION.sub(" ", anyascii(text).lower().replace("'", ""))
    before, comma, after = folded.partition(",")
    head, tail = before.split(), after.replace(",", " ").split()
    if " ".join(head + tail) in vocabulary.PLACEHOLDER_NAMES:
        return None
    has_title = bool(head) and head[0] in vocabulary.TITLES
    generation = next((_GENERATIONS[word] for word in (head + tail)[1:] if word in _GENERATIONS), "")
    is_inverted = bool(comma) and (not tail or bool(_without_titles(tail)))
    head, tail = _without_titles(head), _without_titles(tail)
    if is_inverted:
        given, family = tail, head
    elif len(head) == 1 and not has_title and is_known_given_name(head[0]):
        given, family = head, []
    else:
        # Any other lone word may be a family name or a user name.
        given, family = head[:-1], head[-1:]
    if not given and not family:
        return None
    middle = [word for word in given[1:] if word not in vocabulary.NAME_PARTICLES]
    last = [word for word in family if word not in vocabulary.NAME_PARTICLES] or family
    return Name(_with_parts(given[:1] + middle), _with_parts(last), generation, script)


def compare_names(one: Name, other: Name) -> Verdict:
    """`agree` if they could be the same name, `clash` if the given names or generations rule that out."""
    if one.script != other.script:
        return "neither"
    if _are_two_generations(one, other):
        return "clash"
    if not one.given or not other.given:
        return "neither"
    if _given_names_match(one.given, other.given):
        return "agree" if _family_names_match(one, other) else "neither"
    for name, swapped in ((one, other), (other, one)):
        # `Vell Ida` is `Ida Vell` the other way round, and a lone `Lee` may be the family name of `Ben Lee`.
        if swapped.family and name.given[0] in swapped.family and not name.family:
            return "neither"
        if _is_swapped(name, swapped):
            return "agree"
    return "clash"


def compare_name_sets(ones: Iterable[Name], others: Iterable[Name]) -> Verdict:
    """The best verdict between the names of two entities. Each goes by its fullest names."""
    ours, theirs = _fullest(frozenset(ones)), _fullest(frozenset(others))
    verdicts = {compare_names(one, other) for one in ours for other in theirs}
    return "agree" if "agree" in verdicts else "clash" if verdicts == {"clash"} else "neither"


def _script(text: str) -> str:
    letter = next((each for each in unicodedata.normalize("NFKC", text) if each.isalpha()), "a")
    return unicodedata.name(letter, "LATIN").split()[0]


def _family_first(text: str) -> Name:
    """Chinese, Japanese and Korean names. With no space, the family name is taken to be one character."""
    words = unicodedata.normalize("NFKC", text).replace(",", " ").split()
    family, given = (words[0], "".join(words[1:])) if len(words) > 1 else (words[0][0], words[0][1:])
    return Name((given,) if given else (), (family,), script=_script(text))


def _without_titles(words: list[str]) -> list[str]:
    return [
        word
        for word in words
        if word not in vocabulary.TITLES and word not in _GENERATIONS and word not in _NO_WORD and word.strip("-")
    ]


def _with_parts(words: list[str]) -> tuple[str, ...]:
    """Each word, and after a hyphenated one its parts."""
    parts = (part for word in words for part in (word.replace("-", ""), *word.split("-")) if part)
    return tuple(dict.fromkeys(parts))


def _are_two_generations(one: Name, other: Name) -> bool:
    return bool(one.generation and other.generation) and one.generation != other.generation


def _given_names_match(ours: tuple[str, ...], theirs: tuple[str, ...]) -> bool:
    """Someone may go by a middle name, but a middle name or initial that two people share proves nothing."""
    return (
        compare_words(ours[0], theirs[0]) is not None
        or any(_goes_by(ours[0], middle) for middle in theirs[1:])
        or any(_goes_by(theirs[0], middle) for middle in ours[1:])
    )


def _goes_by(first: str, middle: str) -> bool:
    likeness = compare_words(first, middle)
    return likeness in ("equal", "typo") or (likeness == "nickname" and is_known_given_name(first))


def _family_names_match(one: Name, other: Name) -> bool:
    """The first of two family names is read as a middle name, so those count too."""
    return any(
        compare_words(word, candidate, is_given=False)
        for name, rest in ((one, other), (other, one))
        for word in name.family
        for candidate in (*rest.family, *(middle for middle in rest.given[1:] if len(middle) > 1))
    )


def _is_swapped(name: Name, swapped: Name) -> bool:
    """Whether `swapped` is `name` with its family name first. That name must be written out in both."""
    if not name.family or not swapped.family:
        return False
    is_family_first = compare_words(name.family[0], swapped.given[0], is_given=False) in ("equal", "typo")
    return is_family_first and _given_names_match(name.given, (*swapped.given[1:], *swapped.family)[::-1])


@lru_cache(maxsize=1 << 12)
def _fullest(names: frozenset[Name]) -> list[Name]:
    """Without those that a longer one agrees with, so that `A. Lee` cannot stand between Ann Lee and Adam Lee."""
    if len(names) > _MOST_NAMES:
        return []
    kept: list[Name] = []
    for name in sorted(names, key=lambda name: (not name.generation, -len("".join(name.given[:1])), name)):
        if name.given and not any(_is_short_for(name, fuller) for fuller in kept):
            kept.append(name)
    return kept


def _is_short_for(name: Name, fuller: Name) -> bool:
    is_shorter = len(name.given[0]) < len(fuller.given[0]) or bool(fuller.generation and not name.generation)
    return is_shorter and compare_names(name, fuller) == "agree"
