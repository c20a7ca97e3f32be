"""A mapping while it is drafted, and the last steps, which are the same for a template's and for a guess."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from nexus_assets.drafting.headers import Header, is_bookkeeping, read_header, unnumbered
from nexus_assets.drafting.samples import Cell, Sample
from nexus_assets.prose import listed

MAX_TRAITS = 100
MATCHING_TRAITS = frozenset({"birth_date", "address", "postal_code"})
"""Beside a name, any of these gives matching enough to go by."""

_SECRET = re.compile(r"\b(password|passwd|secret|token|ssn|social security|soc sec|iban|cvv|card number|api key)\b")
_IS_DELETED = re.compile(r"(is|fivetran) deleted|(is)?deleted")
_DELETED_AT = re.compile(r"(ab cdc |sdc )?deleted (at|on|date)")
# The names that matching and the other sources use, and the headers that mean them.
_TRAIT_HEADERS = {
    "title": "job_title jobtitle",
    "timezone": "time_zone",
    "birth_date": "birthdate birthday date_of_birth dob",
    "gender": "sex",
    "address": "street street_address address_1 address_line_1",
    "street_number": "house_number",
    "city": "town suburb",
    "state": "state_region province",
    "postal_code": "postcode post_code zip zip_code zipcode",
    "country": "country_region",
}
_OWN_TRAITS = {
    "task": {"status": "task_status", "priority": "task_priority"},
    "deal": {"stage": "deal_stage", "amount": "deal_amount"},
}
_TRAIT_NAMES = {header: name for name, headers in _TRAIT_HEADERS.items() for header in headers.split()}

Entity = dict[str, Any]


@dataclass
class Draft:
    """A mapping without its `files`, the columns that it reads, and what to tell its reader."""

    sample: Sample
    what: str
    """What the rows are, such as `Stripe payments`."""
    subject: str | None = None
    """The label of the entity that a row is about."""
    where: list[str] = field(default_factory=list)
    deleted: list[Cell] = field(default_factory=list)
    occurred_at: Cell | None = None
    event: dict[str, Any] = field(default_factory=dict)
    entities: dict[str, Entity] = field(default_factory=dict)
    relationships: list[dict[str, str]] = field(default_factory=list)
    used: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)

    def use(self, column: str) -> Cell:
        """Mark a column as read, and give it as a mapping names it."""
        self.used.add(column)
        return self.sample.cell(column)

    def date_by(self, columns: Iterable[str]) -> None:
        """Date the rows by the first of some columns that holds clear times."""
        filled = [column for column in columns if self.sample.columns[column]]
        if clear := next(filter(self.sample.has_clear_times, filled), None):
            self.occurred_at = self.use(clear)
        elif filled:
            self.notes.append(
                f"Rows are undated, since the dates in {filled[0]!r} are unclear. To date them, "
                'make it occurred_at and give the source a date_format such as "%d/%m/%Y".'
            )

    @property
    def mapping(self) -> dict[str, Any]:
        """As `nexus.yaml` has it. Empty if nothing identifies anyone."""
        entities = {label: _filled(entity) for label, entity in self.entities.items()}
        conditions = [_condition(self.sample, cell) for cell in self.deleted]
        deleted: Cell | None = {"sql": " or ".join(conditions)} if conditions else None
        parts = {
            "where": " and ".join(self.where),
            "occurred_at": self.occurred_at,
            "deleted": self.deleted[0] if len(conditions) == 1 else deleted,
            "event": self.event,
            "entities": entities,
            "relationships": self.relationships,
        }
        return _filled(parts) if entities else {}


def finish(draft: Draft, *, keeps_other_columns: bool = True) -> Draft:
    """Add deletions and whole names, and make traits of the columns that are left or say that they are not read."""
    _add_deletions(draft)
    for entity in draft.entities.values():
        _add_name(draft.sample, entity["traits"])
    left = [column for column, values in draft.sample.columns.items() if values and column not in draft.used]
    left = [column for column in left if not is_bookkeeping(column)]
    if draft.subject in draft.entities and keeps_other_columns:
        left = _add_traits(draft, draft.entities[draft.subject], left)
    if left and draft.entities:
        draft.notes.append(f"Not read: {listed_columns(map(unnumbered, left))}.")
    return draft


def listed_columns(columns: Iterable[str], most: int = 12) -> str:
    return listed([repr(name) for name in dict.fromkeys(columns)], most)


def trait_for(header: Header) -> str:
    written = "_".join(header.words)
    return _TRAIT_NAMES.get(written, written)


def one_or_list(cells: list[Cell]) -> Cell | list[Cell]:
    return cells[0] if len(cells) == 1 else cells


def _filled(parts: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in parts.items() if value}


def _add_deletions(draft: Draft) -> None:
    for column in draft.sample.columns:
        phrase = read_header(column).phrase
        if (_IS_DELETED.fullmatch(phrase) or _DELETED_AT.fullmatch(phrase)) and column not in draft.used:
            draft.used.add(column)
            draft.deleted.append({"sql": _condition(draft.sample, column)} if column in draft.sample.nested else column)
    if draft.subject not in draft.entities:
        # It is the order or the association that was deleted, and not the people whom it names.
        draft.where += [f"not ({_condition(draft.sample, cell)})" for cell in draft.deleted]
        draft.deleted = []


def _condition(sample: Sample, deleted: Cell) -> str:
    if not isinstance(deleted, str):
        return sample.sql(deleted)
    return sample.sql(deleted) + (" is not null" if _DELETED_AT.fullmatch(read_header(deleted).phrase) else " = 'true'")


def _add_name(sample: Sample, traits: dict[str, Cell]) -> None:
    if "name" not in traits and (parts := [traits[name] for name in ("first_name", "last_name") if name in traits]):
        traits["name"] = _joined(sample, parts)


def _joined(sample: Sample, parts: list[Cell]) -> Cell:
    return {"sql": f"concat_ws(' ', {', '.join(map(sample.sql, parts))})"}


def _add_traits(draft: Draft, entity: Entity, columns: list[str]) -> list[str]:
    """Give the columns that did not become traits."""
    secret = [column for column in columns if _SECRET.search(read_header(column).phrase)]
    if secret:
        draft.notes.append(f"Left out as confidential: {listed_columns(secret)}.")
    traits, renamed = entity["traits"], _OWN_TRAITS.get(entity["type"], {})
    left, limit = [], len(traits) + MAX_TRAITS
    for column in (column for column in columns if column not in secret):
        name = renamed.get(usual := trait_for(read_header(column)), usual)
        # The next export may repeat a header fewer times.
        if name and name not in traits and len(traits) < limit and column == unnumbered(column):
            traits[name] = draft.use(column)
        else:
            left.append(column)
    if "street_number" in traits and "address" in traits:
        traits["address"] = _joined(draft.sample, [traits.pop("street_number"), traits["address"]])
    return left
