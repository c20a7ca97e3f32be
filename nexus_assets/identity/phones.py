"""Phone numbers in E.164 form."""

import re
from functools import lru_cache

import phonenumbers

_PLAIN = re.compile(r"\(?\+?[0-9 ().\-/]{4,40}")
_PUNCTUATION = str.maketrans("", "", " ().-/")
_FILLER = "5" * 40


def normalize_phone(text: str, region: str | None) -> str | None:
    """E.164 where the country is known, else the digits. An extension is kept, since it tells colleagues apart."""
    if _PLAIN.fullmatch(text):
        text = text.translate(_PUNCTUATION)
        # Parsing is slow, and for plain digits it depends only on how they start and how many there are.
        head = 8 if text.startswith(("00", "01", "810")) else 5
        prefix = _prefix(text[:head], len(text), region) if len(text) > head else None
        if prefix is not None:
            return prefix + text[head:]
    return _parse(text, region)


@lru_cache(maxsize=1 << 18)
def _prefix(head: str, length: int, region: str | None) -> str | None:
    """The E.164 form of a number's first digits, or None if it depends on the digits after them."""
    tail = _FILLER[: length - len(head)]
    if region is None and not head.startswith("+"):
        return head if length > 4 else None
    number = _number(head + tail, region)
    if number is None or not phonenumbers.is_valid_number(number):
        return None
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164).removesuffix(tail)


def _parse(text: str, region: str | None) -> str | None:
    parsed = _number(text, region)
    # An extension is written alike everywhere, so any region will do to find it.
    extension = (parsed or _number(text, "US") or phonenumbers.PhoneNumber()).extension or ""
    digits = phonenumbers.normalize_digits_only(text).removesuffix(extension)
    if len(digits) < 5:
        return None
    if parsed:
        digits = phonenumbers.format_number(parsed, phonenumbers.PhoneNumberFormat.E164)
    elif text.startswith("+"):
        digits = f"+{digits}"
    elif region is not None:
        return None
    return f"{digits};ext={extension}" if extension else digits


def _number(text: str, region: str | None) -> phonenumbers.PhoneNumber | None:
    try:
        return phonenumbers.parse(text, region)
    except phonenumbers.NumberParseException:
        return None
