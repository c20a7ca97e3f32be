"""Whether two single words of people's names could be the same."""

import re
from collections import defaultdict
from functools import cache, lru_cache
from typing import Literal

from nexus_assets import vocabulary

Likeness = Literal["equal", "nickname", "initial", "typo"]

_SAME_SOUNDS = (("ph", "f"), ("ch", "k"), ("c", "k"), ("y", "i"), ("z", "s"), ("v", "f"), ("w", "f"))
_SILENT = re.compile(r"(?<=.)h|(.)(?=\1)")
# The list has these, but a Bob and a Bill at one address are two men.
_NOT_NICKNAMES = {("robert", "bill"), ("robert", "billy")}


@lru_cache(maxsize=1 << 18)
def compare_words(one: str, other: str, *, is_given: bool = True) -> Likeness | None:
    """How two words of parsed names are alike, or None if they are different names."""
    if one == other:
        return "equal"
    if not (one.isascii() and other.isascii()):
        return None
    short, long = (one, other) if len(one) <= len(other) else (other, one)
    if len(short) == 1:
        return "initial" if long.startswith(short) else None
    if is_given and _are_forms_of_one_name(one, other):
        return "nickname"
    if _sound(one) == _sound(other):
        return "typo"
    if not is_given:
        return "typo" if _is_typo(short, long) else None
    if is_known_given_name(one) and is_known_given_name(other):
        # John and Joan are two names, but the list also has slips such as Micheal.
        return "typo" if len(short) > 5 and sorted(one) == sorted(other) and _is_typo(short, long) else None
    if long.startswith(short) and 3 <= len(short) <= len(long) - 3:
        return "nickname"
    return "typo" if _is_typo(short, long) and not _differ_in_gender(short, long) else None


def is_known_given_name(word: str) -> bool:
    return word in _full_names()


def _are_forms_of_one_name(one: str, other: str) -> bool:
    return any(not names.get(one, set()).isdisjoint(names.get(other, ())) for names in (_full_names(), _other_forms()))


@cache
def _other_forms() -> dict[str, set[str]]:
    """Like `_full_names`, for other languages. It lacks most spellings, so it does not make a name a known one."""
    names: dict[str, set[str]] = defaultdict(set)
    for entry in re.split(r"[|\n]", vocabulary.SHORT_FORMS):
        full_names, _, short_forms = entry.partition(":")
        for name in full_names.split():
            for word in (name, *short_forms.split()):
                names[word].add(name)
    return dict(names)


@cache
def _full_names() -> dict[str, set[str]]:
    """For each known given name, the names that it can stand for, itself included."""
    from nicknames import NickNamer

    names: dict[str, set[str]] = defaultdict(set)
    for name, nicknames in NickNamer().nickname_lookup.items():
        for word in (name, *nicknames):
            names[word] |= {word} if (name, word) in _NOT_NICKNAMES else {word, name}
    return dict(names)


@lru_cache(maxsize=1 << 16)
def _sound(word: str) -> str:
    """The same for Stephen and Steven, or Sara and Sarah."""
    for letters, sound in _SAME_SOUNDS:
        word = word.replace(letters, sound)
    return _SILENT.sub("", word)


def _is_typo(short: str, long: str) -> bool:
    """Two letters swapped, or one added or changed. In a short word, a changed letter makes another name."""
    if len(long) - len(short) > 1 or len(short) < 3:
        return False
    at = next((n for n, (a, b) in enumerate(zip(short, long, strict=False)) if a != b), len(short))
    if len(short) < len(long):
        return short[at:] == long[at + 1 :] and (at > 0 or len(short) > 4)
    if short[at + 1 :] == long[at + 1 :]:
        return len(short) > (3 if at else 5)
    return short[at : at + 2] == long[at : at + 2][::-1] and short[at + 2 :] == long[at + 2 :]


def _differ_in_gender(short: str, long: str) -> bool:
    """As Mario and Maria do, or Simon and Simone."""
    return long in (f"{short}a", f"{short}e") or (short[:-1] == long[:-1] and {short[-1], long[-1]} <= set("aeio"))
