"""What every kind of place lists."""

import re
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal

from nexus_assets.config.databases import DatabaseRows

# Hidden files, editors' locks and backups, unfinished downloads, and Spark's and Windows' bookkeeping.
NOT_DATA = re.compile(
    r"(\.|~\$|#.*#$|_SUCCESS$|_(common_)?metadata$|thumbs\.db$|desktop\.ini$)"
    r"|.*(~|\.(bak|crc|crdownload|download|lock|part|partial|swp|temp|tmp)|:Zone\.Identifier)$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Entry:
    """A file or a table."""

    kind: Literal["file", "object", "delta", "database"]
    path: str
    """Relative to the project, or a URL, or `database:table`."""
    version: object
    """Changes whenever the rows do."""
    size: int
    """In bytes. For a database's table it is a guess from the number of cells."""
    rows: DatabaseRows | None = None


def any_case_suffix(pattern: PurePath) -> str:
    """`*.csv` must not pass over `EXPORT.CSV`."""
    if not pattern.suffix[1:].isalpha():
        return pattern.as_posix()
    letters = "".join(f"[{letter.lower()}{letter.upper()}]" for letter in pattern.suffix[1:])
    return pattern.with_suffix(f".{letters}").as_posix()
