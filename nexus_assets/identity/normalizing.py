"""Make identifiers comparable. `sql/macros.sql` calls these for the values that are not plain already."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import partial
from typing import get_args

import phonenumbers

from nexus_assets.config.settings import Normalizer
from nexus_assets.errors import NexusError
from nexus_assets.identity.domains import parse_domain
from nexus_assets.identity.phones import normalize_phone

_PADDING = re.compile(r"^[\s\u200b-\u200f\u202a-\u202e\u2060\ufeff]+|[\s\u200b-\u200f\u202a-\u202e\u2060\ufeff]+$")
_WHOLE_NUMBER = re.compile(r"\+?[0-9]+\.0")
_NAMED_ADDRESS = re.compile(r'(?:"[^"]*"|[^@<>]*|[^\s<>]+) *<([^<>]*)>[,;]?')
_ADDRESS = re.compile(r"(?:mailto: *)?([^\s@<>,;]+@[^\s@<>,;?]*[^\s@<>,;?.])(?:\?.*|[.,;])?", re.IGNORECASE)
_SALESFORCE_ID = re.compile(r"[A-Za-z0-9]{15}([A-Za-z0-5]{3})?")
_CASE_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ012345"


def clean_value(text: str) -> str:
    """Without what exports add: spaces, the apostrophe that guards a number, and the `.0` of pandas."""
    bare = _PADDING.sub("", _PADDING.sub("", text).removeprefix("'"))
    if text.strip().startswith("'") and bare.endswith("'"):
        return f"'{bare}"
    return bare[:-2] if _WHOLE_NUMBER.fullmatch(bare) else bare


def parse_email(text: str) -> str | None:
    """The address in `Name <a@b>` or `mailto:a@b`, in lower case."""
    named = _NAMED_ADDRESS.fullmatch(text)
    found = _ADDRESS.fullmatch((named[1] if named else text).strip("\"' "))
    return unicodedata.normalize("NFC", found[1]).lower() if found else None


def parse_text(text: str) -> str | None:
    """One Unicode form, lower case, single spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).lower().split()) or None


def parse_salesforce_id(text: str) -> str | None:
    """The 15-character form. In the 18-character form, the last three say which letters are capitals."""
    if not _SALESFORCE_ID.fullmatch(text):
        return None
    if len(text) == 15 or not (text.islower() or text.isupper()):
        return text[:15]
    masks = [_CASE_DIGITS.index(digit) for digit in text[15:].upper()]
    return "".join(c.upper() if masks[n // 5] >> n % 5 & 1 else c.lower() for n, c in enumerate(text[:15]))


def normalize_value(text: str, normalizer: str, phone_region: str | None) -> str | None:
    """A value as a source's would be stored, or None if it is not of its type."""
    cleaned = clean_value(text)
    return parsers(phone_region)[normalizer](cleaned) if cleaned else None


def normalize_values(values: Sequence[tuple[str, str | None, str]], phone_region: str | None) -> list[str | None]:
    """Each (identifier type, configured normalizer, value), normalised."""
    return [
        normalize_value(text, normalizer or (name if name in get_args(Normalizer) else "exact"), phone_region)
        for name, normalizer, text in values
    ]


def parsers(phone_region: str | None) -> dict[str, Callable[[str], str | None]]:
    """The function behind each value of `normalize`."""
    if phone_region and phone_region not in phonenumbers.SUPPORTED_REGIONS:
        raise NexusError(f"{phone_region!r} is not a country code such as US or GB", place="nexus.yaml: phone_region")
    return {
        "exact": str,
        "email": parse_email,
        "domain": parse_domain,
        "phone": partial(normalize_phone, region=phone_region),
        "text": parse_text,
        "salesforce_id": parse_salesforce_id,
    }
