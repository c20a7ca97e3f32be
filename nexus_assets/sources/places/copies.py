"""The copy of a table that lets the next build fetch only the rows that have changed.

A copy holds rows as the database gave them, where no erased person can be told from the rest. So a project that has
erased anyone keeps none, and fetches a changed table whole.
"""

import shutil
from pathlib import Path

from nexus_assets.config.databases import DatabaseRows
from nexus_assets.config.project import Project
from nexus_assets.fingerprints import fingerprint


def last_copy(project: Project, rows: DatabaseRows, server: str) -> Path | None:
    path = _kept(project) / f"{_name(rows)}.{server}"
    return path if path.exists() else None


def offer_copy(project: Project, rows: DatabaseRows, server: str, fetched: Path) -> None:
    """Puts a copy beside the draft, where it is lost unless the build is published."""
    if not project.suppressions.exists():
        _offered(project).mkdir(mode=0o700, parents=True, exist_ok=True)
        (path := _offered(project) / f"{_name(rows)}.{server}").touch(mode=0o600)
        shutil.copyfile(fetched, path)


def keep_copies(project: Project) -> None:
    """Keeps a published build's copies in place of the last ones, and drops those that no source needs now."""
    needed = {_name(each) for each in project.settings.locations if isinstance(each, DatabaseRows)}
    offered = list(_offered(project).glob("*"))
    for path in _kept(project).glob("*"):
        if path.stem not in needed - {each.stem for each in offered}:
            path.unlink()
    for path in offered:
        _kept(project).mkdir(mode=0o700, exist_ok=True)
        path.replace(_kept(project) / path.name)


def drop_copies(project: Project) -> None:
    if _kept(project).exists():
        shutil.rmtree(_kept(project))


def _name(rows: DatabaseRows) -> str:
    return fingerprint(rows.model_dump_json())


def _kept(project: Project) -> Path:
    return project.private / "fetched"


def _offered(project: Project) -> Path:
    return project.private / "draft" / "fetched"
