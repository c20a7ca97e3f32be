"""Stream a connector's file, gzipped or not, as lines or as the JSON objects that an API returned."""

import codecs
import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, dropwhile
from typing import Any

from nexus_assets.errors import NexusError
from nexus_assets.sources.formats.batches import File
from nexus_assets.sources.formats.documents import check_size, is_json_lines, json_values

BATCH_SIZE = 2_000
EXCERPT_LENGTH = 200
MAX_LINE_BYTES = 200_000_000
"""A whole attachment may be on one line of a mailbox, or of JSON Lines."""


@dataclass(frozen=True)
class Rejection:
    """A part of a file that cannot be used."""

    reason: str
    field: str | None = None
    value: str | None = None
    event_id: str | None = None


def needs_decoding(file: File, encoding: str | None) -> bool:
    """Whether a file is known not to be UTF-8."""
    return bool(encoding) or file.start(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


@contextmanager
def opened(file: File, encoding: str | None) -> Iterator[tuple[bytes, Iterator[bytes]]]:
    """A file's first line with text, and its lines from that one on. Errors raised inside gain its name."""
    max_line: int | None = MAX_LINE_BYTES
    if holds_json(file) and not is_json_lines(file):
        check_size(file)
        max_line = None
    with ExitStack() as stack:
        stream: Iterator[bytes]
        if needs_decoding(file, encoding):
            stream = map(str.encode, stack.enter_context(file.lines(encoding, max_line)))
        else:
            stream = stack.enter_context(file.open(max_line))
        lines = dropwhile(bytes.isspace, chain([next(stream, b"").removeprefix(codecs.BOM_UTF8)], stream))
        first = next(lines, b"")
        if b"\r" in first.strip():
            raise NexusError("its lines end in a carriage return alone; save it with line feeds", place=file.name)
        try:
            yield first.strip(), chain([first], lines)
        except NexusError as error:
            raise (error if error.place else error.at(file.name)) from None


def is_json(first: bytes) -> bool:
    """Whether a file's first line opens a JSON object or array."""
    return first.startswith((b"{", b"["))


def holds_json(file: File) -> bool:
    """Whether a file starts as JSON does, in any form of Unicode."""
    return is_json(file.start(1_000).lstrip(b"\xef\xbb\xbf\xfe\xff\0 \t\r\n"))


def json_objects(first: bytes, lines: Iterator[bytes]) -> Iterator[dict[str, Any] | Rejection]:
    """The objects of a JSON or JSON Lines file, with arrays opened."""
    is_lines = first.endswith((b"}", b"]"))
    for value in _line_values(lines) if is_lines else _document_values(b"".join(lines)):
        for item in value if isinstance(value, list) else [value]:
            yield item if isinstance(item, dict | Rejection) else Rejection("not a JSON object")


def _line_values(lines: Iterator[bytes]) -> Iterator[Any]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield json.loads(line)
            except (ValueError, RecursionError):
                # Not the line itself, which may hold the body of a message.
                yield Rejection("not valid JSON", value=f"line {number}")


def _document_values(content: bytes) -> Iterator[Any]:
    try:
        yield from json_values(content.decode())
    except (ValueError, RecursionError) as error:
        raise NexusError("not valid JSON ({})", values=[error]) from None


def as_json(batch: object) -> str:
    """A batch as one parameter, which is the quickest way into DuckDB. Its times must be in UTC."""
    text = json.dumps(batch, ensure_ascii=False, default=datetime.isoformat)
    # Half of a surrogate pair, which JSON allows, is not text that DuckDB can hold.
    return text.encode(errors="replace").decode()
