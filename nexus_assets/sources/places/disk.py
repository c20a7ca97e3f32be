"""Files on disk."""

import glob
import re
from pathlib import Path

# Hidden files, editors' locks and backups, unfinished downloads, and Spark's and Windows' bookkeeping.
_NOT_DATA = re.compile(
    r"(\.|~\$|#.*#$|_SUCCESS$|_(common_)?metadata$|thumbs\.db$|desktop\.ini$)"
    r"|.*(~|\.(bak|crc|crdownload|download|lock|part|partial|swp|temp|tmp)|:Zone\.Identifier)$",
    re.IGNORECASE,
)
# A glob such as `*.csv` must not take in what a command has since written beside the data.
_OWN_FILES = frozenset({"nexus.yaml", "nexus.schema.json", "nexus.duckdb", "overrides.csv", "suppressions.json"})


def find_files(root: Path, pattern: str) -> list[str]:
    """The data files that a glob matches, or that a folder holds."""
    written = Path(pattern.replace("\\", "/")).expanduser()
    # A name such as `export [1].csv` means itself.
    if (root / written).is_file():
        return [written.as_posix()]
    if (root / written).is_dir():
        written = Path(glob.escape(str(written)), "**/*")
    found = map(Path, glob.glob(_any_case_suffix(written), root_dir=root, recursive=True))  # noqa: PTH207
    return [path.as_posix() for path in found if _is_data(root, path)]


def _is_data(root: Path, path: Path) -> bool:
    is_own = path.name in _OWN_FILES and (root / path).parent.samefile(root)
    return not (is_own or _NOT_DATA.match(path.name)) and (root / path).is_file()


def _any_case_suffix(pattern: Path) -> str:
    """`*.csv` must not pass over `EXPORT.CSV`."""
    if not pattern.suffix[1:].isalpha():
        return pattern.as_posix()
    letters = "".join(f"[{letter.lower()}{letter.upper()}]" for letter in pattern.suffix[1:])
    return pattern.with_suffix(f".{letters}").as_posix()
