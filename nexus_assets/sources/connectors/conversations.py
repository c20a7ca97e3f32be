"""Turn mail and meetings into source rows: people, their companies, and the event that gathered them."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from itertools import islice
from typing import NamedTuple
from zoneinfo import ZoneInfo

from duckdb import DuckDBPyConnection

from nexus_assets.config.settings import Settings
from nexus_assets.config.sources import Source
from nexus_assets.quoting import literals
from nexus_assets.sources.connectors.rows import select, select_memberships, select_rejections
from nexus_assets.sources.connectors.streams import BATCH_SIZE, Rejection, as_json, opened
from nexus_assets.sources.formats.batches import File
from nexus_assets.sources.scratch import new_table
from nexus_assets.vocabulary import FREE_MAIL_DOMAINS, SOCIAL_DOMAINS


class Participant(NamedTuple):
    """Someone on a message or an invitation."""

    email: str
    name: str | None
    role: str


@dataclass(frozen=True)
class Conversation:
    """A message, or one occurrence of a meeting."""

    event_id: str
    occurred_at: datetime
    event_type: str
    subject: str | None
    properties: Mapping[str, object]
    people: tuple[Participant, ...]


Parser = Callable[[bytes, Iterator[bytes], tzinfo], Iterator[Conversation | Rejection]]
"""Takes a file's first line, all its lines, and the zone of times that carry none."""

_STAGED = {
    **dict.fromkeys(("event_id", "event_type", "subject", "reason", "field", "value"), "varchar"),
    "occurred_at": "timestamp",
    "properties": "json",
    "people": "varchar[][]",
}


def participant(address: str, name: str, role: str) -> Participant:
    """A participant, without the name that is only their address again."""
    name = " ".join(name.split()).strip("'\" ")
    return Participant(address.strip().lower(), name if name and "@" not in name else None, role)


def stage_conversations(
    db: DuckDBPyConnection, source: Source, files: Sequence[File], parse: Parser, *, is_streamed: bool = True
) -> str:
    """The name of a new table with what `parse` finds in the files, which is added a batch at a time."""
    columns = ", ".join(f"null::{kind} as {name}" for name, kind in _STAGED.items())
    table = new_table(db, f"select 0 as input_key, {columns} limit 0")
    for file in files:
        with opened(file, source.encoding, is_streamed=is_streamed) as (first, lines):
            found = parse(first, lines, ZoneInfo(source.timezone))
            while batch := list(islice(found, BATCH_SIZE)):
                db.execute(
                    f"insert into {table} select {file.key}, unnest(from_json(?, ?), recursive := true)",
                    [as_json([vars(item) for item in batch]), json.dumps([_STAGED])],
                )
    return table


def _domains_of_no_company(settings: Settings) -> list[str]:
    domains = set(FREE_MAIL_DOMAINS | SOCIAL_DOMAINS)
    group = settings.entity_types.get("group")
    for rules in (settings.identifiers, group.identifiers if group else {}):
        if rule := rules.get("domain"):
            domains |= {domain.lower() for domain in rule.block}
            domains -= {domain.lower() for domain in rule.allow}
    return sorted(domains)


def conversation_rows(table: str, settings: Settings) -> dict[str, str]:
    """A SELECT for each shape, over staged conversations."""
    people = f"""(
        select input_key, event_id, occurred_at, person[1] as email, person[2] as name, person[3] as role
        from (select *, unnest(people) as person from {table})
    )"""
    members = f"""(
        select *, split_part(email, '@', -1) as domain from {people}
        where contains(domain, '.') and domain not in ({literals(_domains_of_no_company(settings))})
    )"""

    person = {"entity_type": "'person'", "identifier_type": "'email'", "identifier_value": "email"}
    group = {"entity_type": "'group'", "identifier_type": "'domain'", "identifier_value": "domain"}
    event = {"event_name": "event_type", "event_type": "event_type", "event_description": "subject"}
    # Undated, what others call someone ("Mum") loses to the name that they sign with.
    named_at = "case when role not in ('recipient', 'cc', 'bcc') then occurred_at end"
    name = {"trait_name": "'name'", "trait_value": "name", "occurred_at": named_at}
    return {
        "events": select("events", f"{table} where reason is null", **event, properties="properties"),
        "entity_identifiers": select("entity_identifiers", people, **person, role="role")
        + " union all "
        + select(
            "entity_identifiers",
            f"(select distinct input_key, event_id, occurred_at, domain from {members})",
            **group,
            role="'organization'",
        ),
        "entity_traits": select("entity_traits", f"{people} where name is not null", **person, **name),
        "relationship_declarations": select_memberships(members, person, group),
        "rejections": select_rejections(table),
    }
