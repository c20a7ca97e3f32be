"""Parse files of Segment calls, once, into a table with a column for each field that Nexus uses."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

import duckdb

from nexus_assets.config.sources import Source
from nexus_assets.errors import NexusError
from nexus_assets.quoting import literal, literals
from nexus_assets.sources.connectors.streams import (
    BATCH_SIZE,
    EXCERPT_LENGTH,
    Rejection,
    as_json,
    json_objects,
    needs_decoding,
    opened,
)
from nexus_assets.sources.formats.batches import File, key_sql, paths_sql
from nexus_assets.sources.formats.files import cause_of
from nexus_assets.sources.formats.limits import MAX_ROW_BYTES
from nexus_assets.sources.mapping.values import iso_time_sql, text_sql, time_sql
from nexus_assets.sources.scratch import new_table

CALL_TYPES = ("identify", "track", "page", "screen", "group", "alias")
CLICK_IDS = ("gclid", "gbraid", "wbraid", "fbclid", "msclkid", "ttclid", "li_fat_id", "twclid")

# Each staged field, and the paths that may hold it, best first.
_FIELDS = {
    "call_type": ("type",),
    "message_id": ("messageId", "message_id"),
    "user_id": ("userId", "user_id"),
    "anonymous_id": ("anonymousId", "anonymous_id"),
    "group_id": ("groupId", "group_id", "context.groupId"),
    "previous_id": ("previousId", "previous_id"),
    "written_at": ("timestamp", "originalTimestamp", "receivedAt", "sentAt"),
    "sent_at": ("sentAt",),
    "received_at": ("receivedAt",),
    "event": ("event",),
    "page": ("name", "properties.name", "properties.path", "context.page.path"),
    "properties": ("properties",),
    "amount": ("properties.revenue", "properties.total", "properties.value"),
    "traits": ("traits",),
    "context_traits": ("context.traits",),
    "utm_source": ("context.campaign.source",),
    "utm_medium": ("context.campaign.medium",),
    "utm_campaign": ("context.campaign.name",),
    "url": ("context.page.search", "context.page.url", "properties.search", "properties.url"),
}
_UTM_FIELDS = ("utm_source", "utm_medium", "utm_campaign")
_NO_TYPE = "not a Segment call"


def stage_calls(db: duckdb.DuckDBPyConnection, source: Source, files: Sequence[File]) -> str:
    """The name of a new table with a row for each call. One that cannot be used has a `reason`."""
    unwrapped = new_table(db, "select 0 as input_key, null::json as json limit 0")
    plain = [file for file in files if not _unwrap(db, unwrapped, file, source.encoding)]
    lines = f"from {unwrapped}"
    if plain:
        lines += f" union all select {key_sql(plain)}, json from {_scan(*plain)}"
    try:
        table = new_table(db, _parsed(lines, source))
    except (duckdb.InvalidInputException, duckdb.IOException):
        _name_unreadable_file(db, plain)
        raise
    _explain_rejections(db, table, {file.key: file for file in files})
    return table


def _scan(*files: File) -> str:
    return f"read_ndjson_objects({paths_sql(file.path for file in files)}, ignore_errors = true)"


def _name_unreadable_file(db: duckdb.DuckDBPyConnection, files: Sequence[File]) -> None:
    """DuckDB's own message does not always say which of many files it could not read."""
    for file in files:
        try:
            db.execute(f"select count(json) from {_scan(file)}").fetchall()
        except duckdb.Error as error:
            if "maximum_object_size" in str(error):
                raise NexusError(f"a line is over the limit of {MAX_ROW_BYTES:,} bytes", place=file.name) from None
            raise NexusError("{}", place=file.name, values=[cause_of(error)]) from None


def _unwrap(db: duckdb.DuckDBPyConnection, table: str, file: File, encoding: str | None) -> bool:
    """Stage a file's calls, unless it is plain JSON Lines in UTF-8, which DuckDB reads far faster."""
    is_decoded = needs_decoding(file, encoding)
    with opened(file, encoding) as (first, lines):
        if not (is_decoded or first.startswith(b"[") or first == b"{" or b'"batch"' in first):
            return False
        calls = (call for found in json_objects(first, lines) for call in _calls_in(found))
        while batch := list(islice(calls, BATCH_SIZE)):
            text = as_json(batch)
            db.execute(f"insert into {table} select {file.key}, unnest(?::json -> '$[*]')", [text])
    return True


def _calls_in(found: dict[str, object] | Rejection) -> Iterator[object]:
    if isinstance(found, Rejection):
        yield found.value or found.reason
    elif isinstance(batch := found.get("batch"), list):
        shared = {key: found[key] for key in ("context", "sentAt") if key in found}
        yield from (_merged(shared, call) for call in batch)
    else:
        yield found


def _merged(shared: dict[str, object], call: object) -> object:
    """A batch's context is merged with each call's own, which wins where both have a field."""
    if not isinstance(call, dict):
        return call
    outer, own = shared.get("context"), call.get("context")
    return shared | call | ({"context": outer | own} if isinstance(outer, dict) and isinstance(own, dict) else {})


def _parsed(lines: str, source: Source) -> str:
    paths = list(dict.fromkeys(path for choices in _FIELDS.values() for path in choices))
    fields = ", ".join(
        "coalesce(" + ", ".join(text_sql(f"found[{paths.index(path) + 1}]") for path in choices) + f") as {name}"
        for name, choices in _FIELDS.items()
    )
    click = literal(f"[?&](?:{'|'.join(CLICK_IDS)})=([^&#]+)")
    return f"""
        with extracted as (
            select *, json ->> [{literals(f"$.{path}" for path in paths)}] as found from ({lines})
        ),
        named as (select input_key, json, {fields} from extracted),
        typed as (
            select
                *,
                lower(call_type) as event_type,
                {time_sql("written_at", source.timezone, source.date_format)} as occurred_at,
                {_object("case when event_type <> 'group' then traits end")} as own_traits,
                {_object("context_traits")} as known_traits,
                {_object("case when event_type = 'group' then traits end")} as group_traits,
                case
                    when json is null then 'not valid JSON'
                    when event_type is null or event_type not in ({literals(CALL_TYPES)}) then '{_NO_TYPE}'
                    when event_type = 'group' and group_id is null then 'group call has no groupId'
                    when event_type <> 'group' and coalesce(user_id, anonymous_id) is null
                        then 'call has no userId or anonymousId'
                    when event_type = 'alias' and (previous_id is null or user_id is null)
                        then 'alias call needs previousId and userId'
                    when event_type = 'track' and event is null then 'track call has no event'
                    when written_at is not null and occurred_at is null then 'unreadable time'
                end as reason
            from named
        )
        select
            input_key,
            {literal(source.name + ":")} || coalesce(message_id, md5(json_extract(json, '$'))) as event_id,
            {_on_the_servers_clock(source)} as occurred_at,
            event_type,
            case
                when event_type = 'track' then event
                when event_type in ('page', 'screen') then event_type || ' viewed'
                else event_type
            end as event_name,
            case when event_type in ('page', 'screen') then page end as event_description,
            properties,
            case when isfinite(try_cast(amount as double)) then try_cast(amount as double) end as amount,
            user_id,
            anonymous_id,
            case when event_type = 'alias' then previous_id end as previous_id,
            null::varchar as previous_user_id,
            null::boolean as is_user_guessed,
            null::varchar as previous_anonymous_id,
            null::varchar as previous_email,
            case
                when own_traits is null or known_traits is null then coalesce(own_traits, known_traits)
                else json_merge_patch(known_traits, own_traits)
            end as person_traits,
            -- Merging drops the nulls, which have traits to clear.
            case when known_traits is not null then own_traits end as overriding_traits,
            {_trait("person_traits", "email")} as email,
            {_trait("person_traits", "phone")} as phone,
            group_id,
            group_traits,
            {_trait("group_traits", "domain", "website")} as domain,
            {", ".join(map(_campaign_field, _UTM_FIELDS))},
            nullif(regexp_extract(url, {click}, 1), '') as click_id,
            reason,
            case when reason = 'unreadable time' then 'timestamp' end as field,
            case
                when reason = 'unreadable time' then written_at
                when reason is not null then left(coalesce(message_id, json::varchar), {EXCERPT_LENGTH})
            end as value
        from typed
    """


def _on_the_servers_clock(source: Source) -> str:
    """A call cannot happen after it was received. If it seems to, the device's clock is wrong, and `sentAt` with it."""
    sent, received = (iso_time_sql(name, source.timezone, ()) for name in ("sent_at", "received_at"))
    delay = f"to_microseconds(greatest(epoch_us({sent}) - epoch_us(occurred_at), 0))"
    return f"if(occurred_at > {received} + interval 1 hour, {received} - {delay}, occurred_at)"


def _trait(traits: str, *names: str) -> str:
    """The first of these traits that has a value. Senders also write them as `Email` or `EMAIL`."""
    paths = literals(f"$.{spelling}" for name in names for spelling in (name, name.title(), name.upper()))
    return f"list_filter({traits} ->> [{paths}], lambda found: found != '')[1]"


def _campaign_field(name: str) -> str:
    """Only Segment's browser library fills in `context.campaign`; other senders leave the tags in the URL."""
    written = f"replace(regexp_extract(url, '[?&]{name}=([^&#]+)', 1), '+', ' ')"
    is_in_url = f"coalesce({', '.join(f'typed.{each}' for each in _UTM_FIELDS)}) is null and contains(url, 'utm_')"
    return f"if({is_in_url}, nullif(coalesce(try(url_decode({written})), {written}), ''), typed.{name}) as {name}"


def _object(text: str) -> str:
    return f"case when starts_with({text}, '{{') then try_cast({text} as json) end"


def _explain_rejections(db: duckdb.DuckDBPyConnection, table: str, files: Mapping[int, File]) -> None:
    """Refuse a file that has no call at all, and say where each line that is not JSON lies."""
    troubled = db.execute(f"""
        select input_key, count(*) = count_if(reason in ('not valid JSON', '{_NO_TYPE}')) as has_no_call
        from {table}
        group by input_key having has_no_call or bool_or(reason = 'not valid JSON')
        order by input_key
    """).fetchall()
    for key, has_no_call in troubled:
        if has_no_call:
            cause = f"no line is a Segment call, a JSON object whose type is one of {', '.join(CALL_TYPES)}"
            raise NexusError(cause, place=files[key].name)
        db.execute(f"delete from {table} where input_key = {key} and reason = 'not valid JSON'")
        db.execute(f"""
            insert into {table} (input_key, reason, value)
            select {key}, 'not valid JSON', 'call ' || ordinality
            from {_scan(files[key])} with ordinality where json is null
        """)
