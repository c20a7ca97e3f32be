"""Read the headers of mail, from an mbox (RFC 4155), a single message or the Gmail API's JSON."""

import base64
import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, tzinfo
from typing import Any

from nexus_assets.errors import NexusError
from nexus_assets.sources.connectors.conversations import Conversation, Found
from nexus_assets.sources.connectors.mail_headers import Headers, decoded, people, senders, sent_at, spelled_out
from nexus_assets.sources.connectors.streams import EXCERPT_LENGTH, Rejection, is_json, json_objects, opened
from nexus_assets.sources.formats.batches import File

RECIPIENTS = {"to": "recipient", "cc": "cc", "bcc": "bcc"}
MAX_HEADER_BYTES = 1_000_000
NOT_CORRESPONDENCE = {"spam", "draft", "drafts", "chat"}

# The date keeps a sentence that starts with "From", which not every writer escapes, from starting a message.
MBOX_SEPARATOR = re.compile(
    rb"From (?:-?\s*$|(?:\S*+(?: at \S++)? ++)?((?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +(?:\w{3} +\d|\d+ \w{3}).*))"
)
_HEADER = re.compile(rb"[A-Za-z][\w-]*:")
# Picking out these few is several times quicker than parsing the dozens of headers that a message carries.
_WANTED_HEADER = re.compile(
    rb"\n(from|to|cc|bcc|date|subject|message-id|x-gmail-labels|x-gm-thrid|x-original-(?:from|sender)|auto-submitted"
    rb"|precedence|list-post)[ \t]*:(.*(?:\n[ \t].*)*+)",
    re.IGNORECASE,
)
_CHARSET = re.compile(rb'charset="?([\w-]+)', re.IGNORECASE)
# Takeout writes labels as CSV, so a quoted one may hold commas.
_LABEL = re.compile(r'(?:"[^"]*"|[^,"])+')


def read_messages(files: Sequence[File], encoding: str | None, zone: tzinfo) -> Iterator[Found]:
    """The messages in some files, and what in them could not be used."""
    for file in files:
        with opened(file, encoding) as (first, lines):
            yield from ((file.key, found) for found in _from_file(first, lines, zone))


def _from_file(first: bytes, lines: Iterator[bytes], zone: tzinfo) -> Iterator[Conversation | Rejection]:
    if is_json(first):
        for item in json_objects(first, lines):
            yield from [item] if isinstance(item, Rejection) else _from_api(item, zone)
    elif MBOX_SEPARATOR.match(first + b" ") or not first:
        for line in lines:
            if line[:5] == b"From " and (separator := MBOX_SEPARATOR.match(line)):
                yield from _from_headers(_read_headers(lines), (separator[1] or b"").decode("latin-1"), zone)
    elif _HEADER.match(first) and "from" in (headers := _read_headers(lines)):
        yield from _from_headers(headers, "", zone)
    else:
        raise NexusError("not an mbox, which starts with a 'From ' line, nor a message, nor Gmail API JSON")


def _from_headers(headers: Headers, delivered: str, zone: tzinfo) -> Iterator[Conversation | Rejection]:
    thread = headers.get("x-gm-thrid", "")
    return _message(
        headers,
        labels=_LABEL.findall(spelled_out(headers.get("x-gmail-labels", ""))),
        # Takeout writes in decimal the id that the API writes in hexadecimal.
        thread_id=f"{int(thread):x}" if re.fullmatch("[0-9]{1,20}", thread) else None,
        time=sent_at(headers.get("date", ""), zone) or sent_at(delivered.strip(), UTC),
    )


def _from_api(resource: dict[str, Any], zone: tzinfo) -> list[Conversation | Rejection]:
    try:
        if "messages" in resource:
            return [found for message in resource["messages"] for found in _from_api(message, zone)]
        if "raw" in resource:
            headers = _read_headers(iter(base64.urlsafe_b64decode(resource["raw"] + "==").splitlines(True)))
        elif "payload" in resource:
            headers = _by_name((h["name"], h.get("value") or "") for h in resource["payload"]["headers"])
        elif "resultSizeEstimate" in resource and not resource.keys() & {"threads", "drafts"}:
            return []
        else:
            raise NexusError("a message has no headers; fetch each with format=metadata, full or raw")
        time = sent_at(headers.get("date", ""), zone)
        if time is None and "internalDate" in resource:
            time = datetime.fromtimestamp(int(resource["internalDate"]) / 1000, UTC)
        return list(_message(headers, resource.get("labelIds") or (), resource.get("threadId"), time))
    except (AttributeError, KeyError, OSError, OverflowError, RecursionError, TypeError, ValueError):
        return [Rejection("not a Gmail message", "id", str(resource.get("id"))[:EXCERPT_LENGTH])]


def _read_headers(lines: Iterator[bytes]) -> Headers:
    """Consume lines up to the empty one that comes before the body."""
    block = bytearray(b"\n")
    for line in lines:
        if line in (b"\n", b"\r\n"):
            break
        block += line
        if len(block) > MAX_HEADER_BYTES:
            raise NexusError(f"a message's headers are over the limit of {MAX_HEADER_BYTES:,} bytes")
    return _by_name((name.decode(), _text(value, block)) for name, value in _WANTED_HEADER.findall(block))


def _text(value: bytes, block: bytearray) -> str:
    """A header that is not in UTF-8 is in the encoding of the message's body."""
    try:
        return value.decode()
    except UnicodeDecodeError:
        return decoded(value, found[1].decode() if (found := _CHARSET.search(block)) else "windows-1252")


def _by_name(pairs: Iterable[tuple[str, str]]) -> Headers:
    headers: Headers = {}
    for written, folded in pairs:
        name, value = written.lower(), " ".join(folded.split())
        if name in ("from", *RECIPIENTS) and name in headers:
            headers[name] += f", {value}"
        else:
            headers.setdefault(name, value)
    return headers


def _message(
    headers: Headers, labels: Iterable[str], thread_id: str | None, time: datetime | None
) -> Iterator[Conversation | Rejection]:
    if any(label.strip().lower() in NOT_CORRESPONDENCE for label in labels):
        return
    event_id = f"gmail:{_message_id(headers)}"
    recipients = (person for name, role in RECIPIENTS.items() for person in people(headers.get(name, ""), role))
    if not (everyone := (*senders(headers), *recipients)):
        yield Rejection("message has no sender or recipient", event_id=event_id)
    elif time is None:
        yield Rejection("unreadable time", "Date", headers.get("date", "")[:EXCERPT_LENGTH] or None, event_id)
    else:
        subject = spelled_out(headers.get("subject", "")) or None
        properties = {"thread_id": thread_id} if thread_id else {}
        yield Conversation(event_id, time, "email", subject, properties, everyone)


def _message_id(headers: Headers) -> str:
    """What every copy of a message has in common, whichever mailbox holds it."""
    written = headers.get("message-id", "")
    if found := written.partition(">")[0].rpartition("<")[2].strip():
        return found
    envelope = "\n".join(headers.get(name, "") for name in ("date", "from", "to", "subject"))
    return hashlib.md5(envelope.encode(errors="replace")).hexdigest()
