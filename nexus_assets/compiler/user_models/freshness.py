"""What a model depends on besides its own text: tables, outside files and the clock."""

import glob
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from nexus_assets.fingerprints import file_state, fingerprint

_DAY_FUNCTIONS = frozenset({"current_date", "today"})
_TIME_FUNCTIONS = re.compile(
    r"(utc)?now|ago|run_started_at|transaction_timestamp|(get_)?current_(local)?time(stamp)?|localtime(stamp)?"
)


@dataclass(frozen=True)
class Needs:
    tables: frozenset[str] = frozenset()
    files: frozenset[str] = frozenset()
    """Globs, relative to the project."""
    calls: frozenset[str] = frozenset()
    """The names that may be those of functions, among which the clock's are looked for."""
    is_opaque: bool = False
    """It reads something whose changes cannot be seen."""

    def version(self, root: Path) -> str:
        """Changes whenever the same tables could give the model other rows."""
        now = datetime.now(UTC)
        moment = now if self.is_opaque or any(map(_TIME_FUNCTIONS.fullmatch, self.calls)) else None
        day = now.date() if self.calls & _DAY_FUNCTIONS else None
        return fingerprint(moment, day, file_states(root, outside_files(root, self.files)))


def outside_files(root: Path, patterns: Iterable[str]) -> list[Path]:
    """The files that some globs match now. Any text may stand as one, even text too long to be a name."""
    written = [str(Path(pattern).expanduser()) if pattern.startswith("~/") else pattern for pattern in patterns]
    found = [path for each in written for path in (each, *glob.glob(each, root_dir=root, recursive=True))]  # noqa: PTH207
    return sorted({root / path for path in found if os.path.isfile(root / path)})  # noqa: PTH113


def file_states(root: Path, files: Iterable[Path]) -> list[tuple[str, tuple[int, ...]]]:
    """Each file's place and state. Renaming the project's folder changes neither."""
    return [(str(file.relative_to(root) if file.is_relative_to(root) else file), file_state(file)) for file in files]
