"""Lay out a new project's folder, without overwriting anything."""

import filecmp
import json
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from nexus_assets.connecting import open_duckdb
from nexus_assets.drafting.config_text import SCHEMA_FILE, config_text
from nexus_assets.drafting.databases import add_tables
from nexus_assets.drafting.exports import sort_exports
from nexus_assets.drafting.schema import config_schema
from nexus_assets.drafting.sources import draft_sources
from nexus_assets.errors import NexusError
from nexus_assets.packaged import packaged
from nexus_assets.sources.privacy import audience_of

# What a build or Dagster leaves in a project.
BUILT = ("nexus.duckdb*", ".nexus", ".dagster", ".tmp_dagster_home*", "__pycache__")

_GITIGNORE = "\n".join(
    [
        "# Sources and results hold personal data, and .env holds passwords.",
        "/sources/",
        "/warehouse/",
        ".env",
        *BUILT,
        "",
    ]
)

Contents = Mapping[str, Path | str]
"""For each path in the project, the file to copy or the text to write."""


def create_project(folder: Path, paths: Sequence[Path], url: str | None = None) -> list[str]:
    """Start a project that reads copies of some files or folders, and a database, and give a line about each table."""
    _refuse_existing_project(folder)
    with TemporaryDirectory(prefix="nexus-") as spill, open_duckdb(temp_directory=spill) as db:
        exports = sort_exports(db, paths)
        database = add_tables(db, url, exports) if url else None
        sources = draft_sources(exports)
        config = config_text(sources, {database.name: database.setting} if database else {})
    copies = {name: path for source in sources for name, path in source.copies.items()}
    summaries = [summary for source in sources for summary in source.summaries]
    secrets = {".env": database.variable} if database and database.variable else {}
    return summaries + exports.passed_over + _write_project(folder, {**copies, **secrets, "nexus.yaml": config})


def create_demo(folder: Path) -> list[str]:
    """Start a project that is a copy of the demo, unbuilt."""
    _refuse_existing_project(folder)
    demo = packaged("data")
    if not (demo / "nexus.yaml").is_file():
        raise NexusError(f"The demo is missing from {demo}. Install Nexus again.")
    names = [path.relative_to(demo) for path in sorted(demo.rglob("*")) if path.is_file()]
    unbuilt = [name for name in names if not any(Path(part).match(built) for part in name.parts for built in BUILT)]
    return _write_project(folder, {name.as_posix(): demo / name for name in unbuilt if name.name != SCHEMA_FILE})


def _refuse_existing_project(folder: Path) -> None:
    if (folder / "nexus.yaml").exists():
        raise NexusError(f"{folder / 'nexus.yaml'} exists already. Edit it, or choose another folder.")


def _write_project(folder: Path, contents: Contents) -> list[str]:
    """Write it with what git, editors and Dagster look for, and give a line about each such file that was there."""
    tooling: Contents = {
        ".gitignore": _GITIGNORE,
        SCHEMA_FILE: json.dumps(config_schema(), indent=2) + "\n",
        "workspace.yaml": packaged("workspace.yaml"),
        "dagster.yaml": packaged("dagster.yaml"),
    }
    kept = [name for name in tooling if (folder / name).exists()]
    _write(folder, {name: content for name, content in tooling.items() if name not in kept} | dict(contents))
    notes = {name: f"{name} was there already, and is unchanged." for name in kept}
    ignored = folder / ".gitignore"
    if ".env" in contents and b".env" not in ignored.read_bytes().split():
        with ignored.open("a") as stream:
            stream.write("\n.env\n")
        notes[".gitignore"] = ".gitignore was there already, and now lists .env, which holds the database's password."
    return list(notes.values())


def _write(folder: Path, contents: Contents) -> None:
    """Write all the files or, if another file is in the place of one, none."""
    present = {name: content for name, content in contents.items() if (folder / name).exists()}
    for name, content in present.items():
        if not (isinstance(content, Path) and filecmp.cmp(content, folder / name, shallow=False)):
            raise NexusError(f"{folder / name} exists already. Move it, or choose another folder.")
    try:
        # The config comes last, so that a folder left half-made is not yet a project.
        for name in sorted(contents.keys() - present.keys(), key=lambda name: name == "nexus.yaml"):
            target, content = folder / name, contents[name]
            target.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Path):
                target.touch()
                audience_of([content], folder.resolve()).restrict(target)
                shutil.copyfile(content, target)
            else:
                target.touch(0o600 if name == ".env" else 0o666)
                target.write_text(content, encoding="utf-8")
    except OSError as error:
        raise NexusError(f"{error.filename or folder}: {error.strerror}") from None
