"""Read a column's header as whose it is and what it holds: `Owner E-mail` is the owner's email."""

import re
import unicodedata
from dataclasses import dataclass

# What a column can hold, and how headers end when it does. The longest ending wins.
_ENDINGS = {
    "email": "email, emails, email address, email addr, email id, mail, courriel, correo",
    "phone": "phone, phone number, phone no, telephone, telephone number, tel, mobile, mobile number, cell, "
    "telefon, telefono",
    "first_name": "first name, firstname, given name, fname, forename, vorname, prenom",
    "last_name": "last name, lastname, family name, surname, lname, nachname",
    "name": "name, full name, fullname, display name, displayname, legal name",
    "domain": "domain, domain name, domains, website, website url",
    "id": "id, uuid, guid, key, number, no, nr, num, ref",
}
_FIELDS = sorted(
    ((tuple(ending.split()), field) for field, endings in _ENDINGS.items() for ending in endings.split(", ")),
    key=lambda pair: -len(pair[0]),
)
# Words that say which of someone's own emails or phones it is, and so name nobody else.
_WHICH = re.compile(
    r"\d+|additional|alt|alternate|alternative|business|cell|home|main|mobile|office|other|personal|primary"
    r"|private|second|secondary|value|work"
)
# What APIs and loaders put in front of a field's own name.
_WRAPPERS = re.compile(r"^(_airbyte_data\.)?((property|properties|fields|attributes)(\.|_+)(?!id$))?", re.IGNORECASE)
_BOOKKEEPING = re.compile(r"_(fivetran|airbyte|ab|dlt|sdc)_", re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    """A column's name, taken apart."""

    column: str
    words: tuple[str, ...]
    owner: str
    """The words before the field, such as `billing`. Empty for the row's own subject."""
    field: str | None

    @property
    def phrase(self) -> str:
        return " ".join(self.words)


def words_of(text: str) -> tuple[str, ...]:
    """The lower-case words of a header or a file's name, however they were joined."""
    plain = "".join(each for each in unicodedata.normalize("NFKD", text) if not "\u0300" <= each <= "\u036f")
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z0-9])", " ", unicodedata.normalize("NFC", plain)).lower()
    return tuple(re.findall(r"[^\W_]+", re.sub(r"\be[-_ ]mail", "email", spaced.replace("#", " number "))))


def unnumbered(column: str) -> str:
    """A header without the number that the reader gives it when it is repeated."""
    return re.sub(r"(?<=.)#\d+$", "", column)


def unwrapped(column: str) -> str:
    """`email` for Fivetran's `property_email` or an API's `properties.email`."""
    return _WRAPPERS.sub("", unnumbered(column)) or column


def is_bookkeeping(column: str) -> bool:
    """Whether a loader added the column for its own use."""
    return bool(_BOOKKEEPING.match(unwrapped(column)))


def read_header(column: str) -> Header:
    """What a column holds, and whose it is."""
    words = words_of(unwrapped(column))
    telling = tuple(word for word in words if not _WHICH.fullmatch(word))
    for candidate, fields in ((words, _ENDINGS), (telling, ("email", "phone"))):
        for ending, field in _FIELDS:
            if field in fields and candidate[-len(ending) :] == ending:
                owner = candidate[: -len(ending)]
                if field in ("email", "phone"):
                    owner = tuple(word for word in owner if word in telling)
                return Header(column, words, " ".join(owner), field)
    return Header(column, words, " ".join(words), None)
