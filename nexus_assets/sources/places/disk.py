"""Files on disk."""

import glob
import os
from pathlib import Path

from nexus_assets.fingerprints import file_state
from nexus_assets.sources.places import delta
from nexus_assets.sources.places.entry import NOT_DATA, Entry, any_case_suffix

# A glob such as `*.csv` must not take in what a command has since written beside the data.
_OWN_FILES = frozenset({"nexus.yaml", "nexus.schema.json", "nexus.duckdb", "overrides.csv", "suppressions.json"})


def find(root: Path, pattern: str) -> list[Entry]:
    """The files of `find_files`, or the Delta table that a folder is."""
    written = _as_path(pattern)
    if (root / written / delta.LOG).is_dir():
        return [delta.find(root, written.as_posix())]
    states = {path: file_state(root / path) for path in find_files(root, pattern)}
    delta.refuse_table_files(states, lambda folder: os.listdir(root / folder))  # noqa: PTH208
    return [Entry("file", path, state, state[0]) for path, state in states.items()]


def find_files(root: Path, pattern: str) -> list[str]:
    """The data files that a glob matches, or that a folder holds."""
    written = _as_path(pattern)
    # A name such as `export [1].csv` means itself.
    if (root / written).is_file():
        return [written.as_posix()]
    if (root / written).is_dir():
        written = Path(glob.escape(str(written)), "**/*")
    found = glob.glob(any_case_suffix(written), root_dir=root, recursive=True)  # noqa: PTH207
    return [path.replace(os.sep, "/") for path in found if _is_data(root, path)]


def _as_path(pattern: str) -> Path:
    return Path(pattern.replace("\\", "/")).expanduser()


def _is_data(root: Path, path: str) -> bool:
    """With no `Path`, which is slow to make: the sensor asks this of every file, every few seconds."""
    folder, name = os.path.split(whole := os.path.join(root, path))  # noqa: PTH118
    is_own = name in _OWN_FILES and root.samefile(folder)
    return not (is_own or NOT_DATA.match(name)) and os.path.isfile(whole)  # noqa: PTH113
