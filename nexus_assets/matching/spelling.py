"""The comparable form of dates, addresses, websites and organisations' names, which SQL would read badly."""

import re
from functools import cache

from anyascii import anyascii
from cleanco.termdata import terms_by_country, terms_by_type

from nexus_assets.identity.domains import is_public_domain, parse_domain

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_TIME = re.compile(r"[ t]\d{1,2}:\d\d.*")
# A two-digit year below this is in the 2000s. It is fixed, so that results do not depend on the day of the build.
_CENTURY_PIVOT = 30

# Words that an address has as often as not, so that they say nothing by being there.
_ADDRESS_FILLERS = frozenset(
    """
    street st str strasse avenue ave av road rd boulevard blvd drive dr lane ln court ct place pl terrace ter crescent
    cres circuit cct circle cir close parkway pkwy highway hwy square sq way apartment apt unit suite ste flat floor fl
    number no
    """.split()  # noqa: SIM905
)
_ADDRESS_SHORT_FORMS = {
    "north": "n",
    "south": "s",
    "east": "e",
    "west": "w",
    "mount": "mt",
    "fort": "ft",
    "saint": "",
    "northeast": "ne",
    "northwest": "nw",
    "southeast": "se",
    "southwest": "sw",
    "first": "1",
    "second": "2",
    "third": "3",
    "fourth": "4",
    "fifth": "5",
    "sixth": "6",
    "seventh": "7",
    "eighth": "8",
    "ninth": "9",
    "tenth": "10",
}
_ADDRESS_ENDINGS = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b|(?<=[a-z]{3})(?:strasse|str)\b")

_NAME_FILLERS = frozenset(["the", "and", "of"])
_NAME_SHORT_FORMS = {
    "saint": "st",
    "center": "ctr",
    "centre": "ctr",
    "international": "intl",
    "association": "assn",
    "brothers": "bros",
    "university": "univ",
    "department": "dept",
    "manufacturing": "mfg",
    "services": "svcs",
    "i": "1",
    "ii": "2",
    "iii": "3",
    "iv": "4",
    "vi": "6",
    "vii": "7",
    "viii": "8",
    "ix": "9",
}


def date_of(written: str) -> str | None:
    """A date as `yyyy-mm-dd`, or a year alone as `yyyy`. It need not exist: a mistyped date is still evidence.

    Where day and month could be either way round, the month is taken to be first. The comparison allows for a swap.
    """
    text = _TIME.sub("", anyascii(written).lower())
    numbers = re.findall(r"\d+", text)
    named = [str(number) for number, name in enumerate(_MONTHS, 1) if name in text]
    if len(numbers) == 1 and len(run := numbers[0]) == 8:
        # No month is 19 or 20, so those digits start a year.
        numbers = [run[:2], run[2:4], run[4:]] if run[4:6] in ("19", "20") else [run[:4], run[4:6], run[6:]]
    if len(numbers) + len(named) != 3 or len(named) > 1:
        return next((number for number in numbers if len(number) == 4), None)
    is_year_first = len(numbers[0]) == 4
    year = numbers.pop(0 if is_year_first else -1)
    month, day = named + numbers
    if len(year) not in (2, 4) or len(month) > 2 or len(day) > 2:
        return None
    if not is_year_first and int(month) > 12:
        month, day = day, month
    if len(year) == 2:
        year = ("20" if int(year) < _CENTURY_PIVOT else "19") + year
    return f"{year}-{month:0>2}-{day:0>2}"


def address_of(words: str) -> str:
    """`12 north elm street apt 3` as `12 n elm 3`."""
    kept = (word for word in _ADDRESS_ENDINGS.sub("", words).split() if word not in _ADDRESS_FILLERS)
    return " ".join(filter(None, (_ADDRESS_SHORT_FORMS.get(word, word) for word in kept)))


def domain_of(written: str) -> str | None:
    """The host of a website, unless strangers share it."""
    return None if is_public_domain(written) else parse_domain(written)


def organization_of(words: str) -> str:
    """`the acme brothers co ltd` as `acme bros`."""
    kept = [word for word in words.split() if word not in _NAME_FILLERS]
    while size := next((n for n in (4, 3, 2, 1) if n < len(kept) and tuple(kept[-n:]) in _legal_forms()), 0):
        del kept[-size:]
    return " ".join(_NAME_SHORT_FORMS.get(word, word) for word in kept)


@cache
def _legal_forms() -> frozenset[tuple[str, ...]]:
    forms = (form for terms in (terms_by_type, terms_by_country) for listed in terms.values() for form in listed)
    return frozenset(tuple(re.findall(r"[a-z0-9]+", anyascii(form).lower().replace(".", ""))) for form in forms)
