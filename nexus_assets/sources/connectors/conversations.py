"""Turn mail and meetings into source rows: people, their companies, and the event that gathered them."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from nexus_assets.config.settings import Settings
from nexus_assets.quoting import literals
from nexus_assets.sources.connectors.rows import select, select_memberships, select_rejections
from nexus_assets.sources.connectors.streams import BATCH_SIZE, EXCERPT_LENGTH, Rejection, as_json
from nexus_assets.sources.mapping.values import text_sql
from nexus_assets.sources.scratch import new_table
from nexus_assets.sources.shapes import select_row_counts
from nexus_assets.vocabulary import FREE_MAIL_DOMAINS, SOCIAL_DOMAINS


class Participant(NamedTuple):
    """Someone on a message or an invitation."""

    email: str
    name: str | None
    role: str
    is_automated: bool | None = None
    """Whether a program sends its mail. None when nothing says."""


@dataclass(frozen=True)
class Conversation:
    """A message, or one occurrence of a meeting."""

    event_id: str
    occurred_at: datetime
    event_type: str
    subject: str | None
    properties: Mapping[str, object]
    people: tuple[Participant, ...]


Found = tuple[int, Conversation | Rejection]
"""With the key of its file."""

_NO_REPLY = re.compile(r"(^|[-_.+])((no|do[-_.]?not)[-_.]?reply|mailer-daemon)([-_.+][^@]*)?@")
_ASIDE = re.compile(r" ?(\([^()]*\)|\[[^][]*])")
_INVERTED = re.compile(r"((?:[a-z]+ )*[^\s,]+( [^\s,]+)?), ?([^\s,]+)( [^\s,]+)?")
_NO_GIVEN_NAME = re.compile(r"(?i:inc|llc|llp|ltd|gmbh|jr|sr|esq|ph\.?d)\.?|[A-Z]{2,4}")

_STAGED = {
    "input_key": "integer",
    **dict.fromkeys(("event_id", "event_type", "subject", "reason", "field", "value"), "varchar"),
    "occurred_at": "timestamp",
    "properties": "json",
    "people": "varchar[][]",
}


def participant(address: str, name: str, role: str) -> Participant:
    """A participant, with a name only if it is their own and more than their address again."""
    address = address.strip().lower()
    if _NO_REPLY.search(address[:EXCERPT_LENGTH]):
        return Participant(address, None, role, is_automated=True)
    name = _ASIDE.sub("", " ".join(name[:EXCERPT_LENGTH].split())).strip("'\" ")
    return Participant(address, _given_name_first(name, address) if name and "@" not in name else None, role)


def _given_name_first(name: str, address: str) -> str:
    """`Vell, Ida` is turned round, and `Acme, Inc.` and `Ida Vell, Sales` are not."""
    if not (found := _INVERTED.fullmatch(name)):
        return name
    family, second_word, given, middle = found.groups()
    is_doubtful = second_word or (_NO_GIVEN_NAME.fullmatch(given) and not name.isupper())
    is_in_address = given.lower() in re.split(r"[\W\d_]", address.partition("@")[0])
    return name if is_doubtful and not is_in_address else f"{given}{middle or ''} {family}"


def stage_conversations(db: DuckDBPyConnection, found: Iterator[Found]) -> str:
    """The name of a new table with what a connector found, which is added a batch at a time."""
    table = new_table(db, f"select {', '.join(f'null::{kind} as {name}' for name, kind in _STAGED.items())} limit 0")
    while batch := list(islice(found, BATCH_SIZE)):
        db.execute(
            f"insert into {table} select unnest(from_json(?, ?), recursive := true)",
            [as_json([{"input_key": key, **vars(item)} for key, item in batch]), json.dumps([_STAGED])],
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
        select
            input_key, event_id, occurred_at,
            person[1] as email, person[2] as name, person[3] as role, person[4] as is_automated
        from (select *, unnest(people) as person from {table})
    )"""
    members = f"""(
        select *, split_part(email, '@', -1) as domain from {people}
        where contains(domain, '.') and domain not in ({literals(_domains_of_no_company(settings))})
    )"""

    person = {"entity_type": "'person'", "identifier_type": "'email'", "identifier_value": "email"}
    group = {"entity_type": "'group'", "identifier_type": "'domain'", "identifier_value": "domain"}
    event = {"event_name": "event_type", "event_type": "event_type", "event_description": text_sql("subject")}
    # A row with neither a time nor an event loses to one that has them. So what others call someone ("Mum") loses to
    # the name that they sign with, and an out-of-office reply to anything that they wrote themselves.
    traits = f"""(
        select input_key, event_id, occurred_at, email, 'name' as trait, name as value from {people}
        where name is not null and role not in ('recipient', 'cc', 'bcc')
        union all
        select distinct input_key, null, null, email, 'name', name from {people}
        where name is not null and role in ('recipient', 'cc', 'bcc')
        union all
        select input_key, null, min(if(is_automated = 'false', occurred_at, null)), email, 'is_automated', is_automated
        from {people} where is_automated is not null group by input_key, email, is_automated
    )"""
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
        "entity_traits": select("entity_traits", traits, **person, trait_name="trait", trait_value=text_sql("value")),
        "relationship_declarations": select_memberships(members, person, group),
        "rejections": select_rejections(table),
        "row_counts": select_row_counts(table),
    }
