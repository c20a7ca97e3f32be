"""The limits on one file. They are checked as it streams past, so a refusal is quick and takes little memory."""

import io
from typing import TYPE_CHECKING

from nexus_assets.errors import NexusError

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

MAX_ROW_BYTES = 16_000_000
MAX_DOCUMENT_BYTES = 1_000_000_000
MAX_COLUMNS = 5_000
MAX_SHEET_CELLS = 50_000_000


class Limited(io.RawIOBase):
    """A stream that refuses a line, or a whole, that is too long. A limit of None is none."""

    def __init__(self, stream: io.BufferedIOBase, name: str, max_line: int | None, max_size: int | None) -> None:
        self._stream, self._name, self._max_line, self._max_size = stream, name, max_line, max_size
        self._line = self._size = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer)
        # Smaller than any limit, so that a line that is too long spans chunks.
        chunk = self._stream.read(min(len(view), 1 << 16))
        last_break = max(chunk.rfind(b"\n"), chunk.rfind(b"\r"))
        self._line = len(chunk) - last_break - 1 + (self._line if last_break < 0 else 0)
        self._size += len(chunk)
        if self._max_line and self._line > self._max_line:
            raise NexusError(f"a line is over the limit of {self._max_line:,} bytes", place=self._name)
        if self._max_size and self._size > self._max_size:
            cause = f"it is over the limit of {self._max_size:,} bytes for one document. Split it, or use JSON Lines."
            raise NexusError(cause, place=self._name)
        view[: len(chunk)] = chunk
        return len(chunk)


def check_columns(count: int, name: str) -> None:
    if count > MAX_COLUMNS:
        raise NexusError(f"it has {count:,} columns, over the limit of {MAX_COLUMNS:,}", place=name)
