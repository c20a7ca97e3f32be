"""Guess what a row is about, in a table that no template fits."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from nexus_assets.drafting.headers import Header, is_bookkeeping, read_header, words_of
from nexus_assets.drafting.id_names import singular
from nexus_assets.drafting.samples import ADDRESS, Sample

# The likeliest to have placed an order come first.
CUSTOMERS = (
    *("customer", "client", "buyer", "donor", "contact", "lead", "member", "subscriber", "person", "attendee"),
    *("patient", "student", "guest", "applicant", "candidate", "participant", "user"),
)
STAFF = ("employee", "worker")
GROUPS = ("account", "company", "organization", "organisation")
EVENTS = {
    "order": "order placed",
    "payment": "payment made",
    "invoice": "invoice issued",
    "transaction": "transaction made",
    "purchase": "purchase made",
    "donation": "donation made",
    "booking": "booking made",
    "registration": "registration made",
    "event": "event recorded",
}
_KINDS = {
    **dict.fromkeys((*CUSTOMERS, *STAFF, "owner"), "person"),
    **dict.fromkeys((*GROUPS, "supplier", "vendor"), "group"),
    **dict.fromkeys(("issue", "ticket", "task", "case"), "task"),
    **dict.fromkeys(("deal", "opportunity"), "deal"),
    **dict.fromkeys(EVENTS, "event"),
    "product": "product",
    "location": "location",
    "contract": "contract",
}
# Words before `id` that say only that it is the row's own.
_OWN = ("", "rec", "record", "row", "unique", "internal")
_PERSONS_NAME = r"[^\s\d]+( [^\s\d]+){1,2}"


@dataclass(frozen=True)
class Subject:
    """What one row is."""

    noun: str
    """`row` when nothing says."""
    kind: str
    """An entity type, or `event`."""
    ids: tuple[Header, ...]
    """The columns that may be its own id."""

    @property
    def label(self) -> str:
        return "person" if self.noun == "row" else self.noun


def headers_of(sample: Sample) -> list[Header]:
    """Those of the columns that have values, each corrected by what its column holds."""
    return [_checked(sample, name) for name, values in sample.columns.items() if values and not is_bookkeeping(name)]


def subject_of(sample: Sample, headers: Sequence[Header]) -> Subject:
    """Judge by the headers and by the table's name."""
    noun = next(_nouns(sample, headers), "row")
    kind = _KINDS.get(noun, "person")
    ids = [header for header in headers if header.field == "id"]
    # A bare "No." or "#" only counts the rows of a list of people.
    own = [h for h in ids if h.owner == noun or (h.owner in _OWN and (kind != "person" or "id" in h.words[-1]))]
    if not own and noun in STAFF:
        own = [header for header in ids if header.owner in STAFF]
    if not own and noun == "row" and ids[:1] == list(headers[:1]):
        # A table's first column is its key, whatever that is called, if it names no company and never repeats.
        own = [h for h in ids[:1] if h.owner and h.owner not in GROUPS and _is_unique(sample, h)]
    return Subject(noun, kind, tuple(own) if noun != "row" or _are_people(sample, headers) else ())


def _checked(sample: Sample, column: str) -> Header:
    header = read_header(column)
    if sample.mostly(column, ADDRESS):
        return replace(header, field="email", owner="" if header.phrase in ("username", "login") else header.owner)
    is_wrong = {
        "email": not any("@" in value for value in sample.columns[column]),
        "phone": not sample.mostly(column, r"\D*(\d\D*){7,}"),
        "name": sample.mostly(column, r"\W*\w*\d+"),
    }
    return replace(header, field=None, owner=header.phrase) if is_wrong.get(header.field or "") else header


def _are_people(sample: Sample, headers: Sequence[Header]) -> bool:
    """Whether a row's id would be a person's, and not that of a visit, a form or a thing with a name."""
    own = [header for header in headers if not header.owner]
    is_named = any(h.field == "name" and sample.mostly(h.column, _PERSONS_NAME, 0.9) for h in own)
    values = next((sample.columns[header.column] for header in headers if header.field in ("email", "phone")), [])
    return is_named or any(header.field == "last_name" for header in own) or len(set(values)) > 0.75 * len(values)


def _is_unique(sample: Sample, header: Header) -> bool:
    column = sample.sql(header.column)
    return bool(sample.ask(f"select count(distinct {column}) = count(*) from {sample.table}"))


def _nouns(sample: Sample, headers: Sequence[Header]) -> Iterator[str]:
    """What a row may be, likeliest first."""
    own = {header.field for header in headers if not header.owner}
    # A table of "accounts" may be one of people's.
    is_of_people = "first_name" in own or ("email" in own and "domain" not in own)
    with_id = [header.owner for header in headers if header.field == "id" and header.owner in _KINDS]
    named = [noun for word in reversed(words_of(sample.name)) if (noun := singular(word)) in _KINDS]
    has_own_id = any(header.field == "id" and header.owner in (*_OWN, *named) for header in headers)
    happenings = [noun for noun in with_id if _KINDS[noun] in ("event", "task", "deal")]
    yield from () if named and has_own_id else happenings
    yield from (noun for noun in named if _KINDS[noun] != "group" or not is_of_people)
    yield from (noun for noun in EVENTS for header in headers if re.fullmatch(f"{noun}( date)?", header.phrase))
    yield from (header.owner for header in headers if header.field == "name" and _KINDS.get(header.owner) == "deal")
    yield from (noun for noun in with_id if noun in (*CUSTOMERS, *STAFF) and not has_own_id)
    if not is_of_people and not any(header.field == "email" for header in headers):
        yield from (header.owner for header in headers[:1] if header.owner in with_id)
        names = [header.column for header in headers if (header.field, header.owner) == ("name", "")]
        is_a_firm = "phone" in own and any(sample.mostly(name, r"\S+( \S+){3,}") for name in names)
        if is_a_firm or "domain" in own or any(header.field == "name" and header.owner in GROUPS for header in headers):
            yield "company"
