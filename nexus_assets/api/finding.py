"""Turn what a person types into the entity that it names."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import get_args

from duckdb import DuckDBPyConnection

from nexus_assets.api.keys import among
from nexus_assets.api.wording import place
from nexus_assets.config import section
from nexus_assets.config.project import Project
from nexus_assets.config.settings import Normalizer
from nexus_assets.errors import NexusError, suggestion
from nexus_assets.identity.normalizing import clean_value, normalize_value, normalize_values
from nexus_assets.quoting import literal, literals

_ENTITY_ID = re.compile(r".+_[0-9a-f]{32}")
# Unless its type is given, an address does not name its domain, nor an id the phone number in its digits.
_BARE_SHAPES = {
    "domain": re.compile(r"(\w+://)?[^@:/]+(:\d+)?(/.*)?"),
    "phone": re.compile(r"(tel:)?[^a-z@]+((;?ext\.?=?|x)\s*\d+)?", re.IGNORECASE),
}
_MOST_CHOICES = 5


@dataclass(frozen=True)
class Match:
    """An identifier and its live entity.

    An entity id is matched by the entity's strongest identifier, and a retired id by the strongest that it had.
    """

    entity_id: str
    entity_type: str
    identifier_type: str
    identifier_value: str
    entity_key: int
    identifier_key: int
    retired_id: str | None = None

    @property
    def label(self) -> str:
        return f"{self.identifier_type}:{self.identifier_value}"


def find(db: DuckDBPyConnection, project: Project, value: str, entity_type: str | None = None) -> Match:
    """The one entity that `[entity type:][identifier type:]value`, or a current or retired id, names."""
    matches = find_all(db, project, value, entity_type)
    if not matches:
        raise NexusError(_why_unknown(db, value.strip(), entity_type))
    if len(matches) > 1:
        spans_types = len({match.entity_type for match in matches}) > 1
        choices = [f"{match.entity_type}:{match.label}" if spans_types else match.label for match in matches]
        listed = ", ".join(map(repr, choices[:_MOST_CHOICES]))
        raise NexusError(f"{value!r} names {len(matches)} entities. Say which: {listed}.")
    return matches[0]


def find_all(db: DuckDBPyConnection, project: Project, value: str, entity_type: str | None = None) -> list[Match]:
    """Every entity that a value may name, each by its strongest matching identifier."""
    value = value.strip()
    if _ENTITY_ID.fullmatch(value) and (by_id := _find_id(db, value)):
        return [match for match in by_id if entity_type in (None, match.entity_type)]
    for kind, identifier_type, text in _readings(project, value):
        if kind and entity_type and kind != entity_type:
            continue
        keys = _identifier_keys(db, kind or entity_type, identifier_type, text, project.settings.phone_region)
        if keys and (matches := _matches(db, f"identifier_key in ({literals(keys)})")):
            return matches
    return []


def strongest(db: DuckDBPyConnection, entity_keys: Collection[int]) -> dict[int, Match]:
    """These entities, each by its strongest identifier."""
    return {match.entity_key: match for match in _matches(db, f"entity_key in {among(entity_keys)}")}


def names_exactly(value: str) -> bool:
    """Whether a value has the form of an entity id or of `type:value`."""
    return ":" in value or bool(_ENTITY_ID.fullmatch(value.strip()))


def normal_forms(text: str, identifier_type: str | None, region: str | None) -> set[str]:
    """Each way in which a text could be stored as an identifier."""
    cleaned = clean_value(text)
    forms = (
        normalize_value(text, normalizer, region)
        for normalizer in get_args(Normalizer)
        if identifier_type or normalizer not in _BARE_SHAPES or _BARE_SHAPES[normalizer].fullmatch(cleaned)
    )
    return set(filter(None, forms))


def _readings(project: Project, value: str) -> Iterator[tuple[str | None, str | None, str]]:
    """Each (entity type, identifier type, value) that a text may mean, since values have colons too."""
    head, colon, rest = value.partition(":")
    kind = head if colon and head in project.settings.entity_types else None
    if kind and ":" in rest:
        name, _, text = rest.partition(":")
        yield kind, section.identifier_type(name.strip()), text
    if colon:
        yield None, section.identifier_type(head.strip()), rest
    if kind:
        yield kind, None, rest
    yield None, None, value


def _identifier_keys(
    db: DuckDBPyConnection, entity_type: str | None, identifier_type: str | None, text: str, region: str | None
) -> list[int]:
    """Looks for every normal form of a text in one pass, and keeps those stored by their own type's normaliser."""
    cleaned = clean_value(text)
    forms = normal_forms(text, identifier_type, region)
    candidates = db.execute(f"""
        select identifier_key, identifier_type, rules.normalizer, identifier_value
        from work.identifiers
        left join work.identifier_rules as rules using (entity_type, identifier_type)
        where identifier_value in ({literals(forms or [None])})
            {f"and entity_type = {literal(entity_type)}" if entity_type else ""}
            {f"and identifier_type = {literal(identifier_type)}" if identifier_type is not None else ""}
    """).fetchall()
    expected = normalize_values([(name, normalizer, text) for _, name, normalizer, _ in candidates], region)
    # A value on an `allow` list is stored as written, even where its normaliser refuses it.
    return [key for (key, *_, stored), form in zip(candidates, expected, strict=True) if stored == (form or cleaned)]


def _find_id(db: DuckDBPyConnection, given: str) -> list[Match]:
    retired = db.execute(
        f"select successor_id, founder_key from work.retired_ids where entity_id = {literal(given)}"
    ).fetchall()
    live_id, founder_key = retired[0] if retired else (given, None)
    found = db.execute(f"select entity_key from work.live_entities where entity_id = {literal(live_id)}").fetchall()
    if not found:
        return []
    is_member, retired_id = f"entity_key = {found[0][0]}", given if retired else None
    founders = retired and _matches(db, f"{is_member} and identifier_key = {literal(founder_key)}", retired_id)
    return founders or _matches(db, is_member, retired_id)


def _matches(db: DuckDBPyConnection, condition: str, retired_id: str | None = None) -> list[Match]:
    rows = db.execute(f"""
        with members as materialized (select identifier_key, entity_key from work.identifier_entities where {condition})
        select entity_id, identifiers.entity_type, identifier_type, identifier_value, entity_key, identifier_key
        from members
        inner join work.identifiers using (identifier_key)
        inner join work.live_entities using (entity_key)
        qualify row_number() over (partition by entity_key order by rank, identifier_value) = 1
        order by identifiers.entity_type, rank, identifier_value
    """).fetchall()
    return [replace(Match(*row), retired_id=retired_id) for row in rows]


def _why_unknown(db: DuckDBPyConnection, value: str, entity_type: str | None) -> str:
    subject = entity_type or "entity"
    if _ENTITY_ID.fullmatch(value):
        gone = f"select 1 from work.retired_ids where entity_id = {literal(value)} and successor_id is null"
        if db.execute(gone).fetchall():
            return f"{value} is retired: no source names that entity any more."
        return f"No {subject} has the id {value!r}."
    head, colon, rest = value.partition(":")
    rejected = db.execute(f"""
        select reason, file, file_row, field from rejected_rows
        where value in ({literals([value, rest or value])}) order by all limit 1
    """).fetchall()
    for reason, *where in rejected:
        return f"No {subject} has {value!r}: the value was rejected ({reason}) in {place(*where)}."
    if colon:
        types = [name for (name,) in db.execute("select distinct identifier_type from work.identifiers").fetchall()]
        if head not in types and (hint := suggestion(head, types)):
            return f"No identifier has the type {head!r}.{hint}"
    return f"No {subject} has the identifier {value!r}."
