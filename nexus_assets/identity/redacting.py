"""Find an erased entity's values in text, and take them out.

Only hashes of the values are kept, so a text cannot be searched for them. Instead it is cut into every fragment that
could be one, each fragment is reduced to a key, and the models in `sql/erasure/texts/` look up the keys' hashes.
Lists of keys pass to and from SQL as one text, joined by `SEPARATOR`.
"""

import html
import json
import re
import unicodedata
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from urllib.parse import unquote

import phonenumbers

SEPARATOR = "\x1f"
MARK = "[erased]"
DISTINCTIVE = r"\S+@\S+|\d{9,}|" + "|".join(
    # Eight characters or more, with a digit next to something else. RE2 has no look-ahead to say it more briefly.
    rf"\S{{{before},}}(\d[^\d\s.:,/-]|[^\d\s.:,/-]-?\d)\S{{{6 - before},}}"
    for before in range(7)
)
"""The keys that cannot turn up in someone else's text by chance: addresses, phone numbers and long ids."""

_MOST_WORDS = 12
_MOST_LAYERS = 4
_WORD = re.compile(r"[^\W_]+")
_ADDRESS = re.compile(r"(?<![\w.+-])\w[\w.+'-]{0,99}@(?:[\w-]+\.)*[^\W_]+")
_PHONE = re.compile(r"\d(?:[\s()./-]{0,3}\d){6,}")
_DIGITS = re.compile(r"\d+")
_PART_OF_A_NUMBER = re.compile(r"(?<=\d[.:,-])\d+|\d+(?=[.:,-]\d)")
_ESCAPE = re.compile(r'%[0-7][0-9a-f]|(?:%[89a-f][0-9a-f])+|\\u[0-9a-f]{4}|\\["\\/bfnrt]|&#?\w{1,8};', re.IGNORECASE)
_JSON_VALUE = re.compile(r'"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*')

Fragment = tuple[int, int, str]
"""Where it starts and ends in a text, and its key."""


def search_keys(value: str) -> str:
    """The keys under which a value is looked for. A phone number has one for each way of dialling it."""
    words = [*_WORD.finditer(value)]
    keys = {_key(value if _ADDRESS.fullmatch(value) else value[words[0].start() : words[-1].end()])} if words else set()
    if value.startswith("+"):
        with suppress(phonenumbers.NumberParseException):
            number = phonenumbers.parse(value)
            national = phonenumbers.national_significant_number(number)
            # A number with an extension is the switchboard's without it.
            if not number.extension:
                keys |= {digits.lstrip("0") for digits in (f"{number.country_code}{national}", national, national[-7:])}
    return SEPARATOR.join(sorted(keys))


def name_keys(name: str) -> str:
    """The keys of each word of a name. These match only with a capital, which tells Mark from a mark."""
    words = _WORD.findall(unicodedata.normalize("NFC", name))
    return SEPARATOR.join(sorted({word.title() for word in words if len(word) > 2 and word.isalpha()}))


def text_keys(text: str) -> str:
    """The key of every fragment of some free text."""
    return SEPARATOR.join({key for _, _, key in _fragments(text)})


def id_keys(event_id: str) -> str:
    """The same for an id, whose parts may be joined by any character, even one that an address could hold."""
    return SEPARATOR.join({key for layer, _ in _layers(event_id) for _, _, key in (*_runs(layer), *_numbers(layer))})


def unescaped(text: str) -> str:
    """Without the escapes of URLs, JSON and HTML."""
    *_, (plainest, _) = _layers(text)
    return plainest


def redacted(text: str, keys: str) -> str:
    """With a mark in place of each fragment that has one of these keys. JSON stays valid."""
    wanted = set(keys.split(SEPARATOR))

    def in_json(found: re.Match[str]) -> str:
        value = json.loads(found[0]) if found[0].startswith('"') else found[0]
        left = _without(value, wanted)
        return found[0] if left == value else json.dumps(left, ensure_ascii=False)

    return _JSON_VALUE.sub(in_json, text) if _is_json(text) else _without(text, wanted)


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict | list)
    except (ValueError, RecursionError):
        return False


def _without(text: str, keys: Container[str]) -> str:
    parts, position = [], 0
    for start, end in sorted({(start, end) for start, end, key in _fragments(text) if key in keys}):
        if start >= position:
            parts += [text[position:start], MARK]
        position = max(position, end)
    return "".join([*parts, text[position:]])


def _fragments(text: str) -> Iterator[Fragment]:
    """An address counts only whole, so that `ann@x.org` is not found in `mary.ann@x.org`, nor `17` in `17:30`."""
    layers = [*_layers(text)]
    plainest, places = layers[-1]
    wholes = [found for pattern in (_ADDRESS, _PART_OF_A_NUMBER) for found in pattern.finditer(plainest)]
    spans = [(places[found.start()], places[found.end()], "@" in found[0]) for found in wholes]
    addresses = {place: (start, end) for start, end, is_address in spans if is_address for place in range(start, end)}
    number_parts = {(start, end) for start, end, is_address in spans if not is_address}
    for layer, places in layers:
        whole_addresses = ((*found.span(), _key(found[0])) for found in _ADDRESS.finditer(layer))
        for first, last, key in (*_runs(layer), *_numbers(layer), *whole_addresses):
            start, end = places[first], places[last]
            is_cut = addresses.get(start, (start, end))[0] < start or addresses.get(end - 1, (start, end))[1] > end
            if not is_cut and ((start, end) not in number_parts or len(key) > 4):
                yield start, end, key


def _runs(text: str) -> Iterator[Fragment]:
    """Each run of a few words, with whatever is between them."""
    words = [*_WORD.finditer(text)]
    for position, first in enumerate(words):
        if first[0][0].isupper():
            yield *first.span(), first[0].title()
        for last in words[position : position + _MOST_WORDS]:
            yield first.start(), last.end(), _key(text[first.start() : last.end()])


def _numbers(text: str) -> Iterator[Fragment]:
    """Each run of digits that could be a phone number, however it is spaced."""
    for run in _PHONE.finditer(text):
        groups = [*_DIGITS.finditer(text, *run.span())]
        for position, first in enumerate(groups):
            start, digits = first.start() - text.endswith(("+", "("), 0, first.start()), ""
            for last in groups[position : position + _MOST_WORDS]:
                digits += last[0]
                if 7 <= len(digits) <= 17:
                    yield start, last.end(), digits.lstrip("0")


def _key(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).lower().split())


def _layers(text: str) -> Iterator[tuple[str, Sequence[int]]]:
    """The text, then the same with one more layer of escapes undone, each with where its characters were at first."""
    places: Sequence[int] = range(len(text) + 1)
    yield text, places
    for _ in range(_MOST_LAYERS):
        parts: list[str] = []
        moved: list[int] = []
        position = 0
        for escape in _ESCAPE.finditer(text):
            if (meant := _meaning(escape[0])) != escape[0]:
                parts += [text[position : escape.start()], meant]
                moved += [*places[position : escape.start()], *[places[escape.start()]] * len(meant)]
                position = escape.end()
        if not parts:
            return
        text, places = "".join([*parts, text[position:]]), [*moved, *places[position:]]
        yield text, places


def _meaning(escape: str) -> str:
    if escape.startswith("\\"):
        with suppress(ValueError):
            # Half of a surrogate pair is not text on its own.
            return str(json.loads(f'"{escape}"')).encode(errors="replace").decode()
    return unquote(escape) if escape.startswith("%") else html.unescape(escape)
