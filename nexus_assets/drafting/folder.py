"""Lay out a new project's folder, without overwriting anything."""

import filecmp
import json
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from nexus_assets.drafting.config_text import SCHEMA_FILE, config_text
from nexus_assets.drafting.schema import config_schema
from nexus_assets.drafting.sources import DraftedSource, draft_sources
from nexus_assets.errors import NexusError
from nexus_assets.packaged import packaged
from nexus_assets.sources.privacy import audience_of

# What a build or Dagster leaves in a project.
BUILT = ("nexus.duckdb*", ".nexus", ".dagster", ".tmp_dagster_home*", "__pycache__")

_GITIGNORE = "\n".join(["# Source files and results hold personal data.", "/sources/", "/warehouse/", *BUILT, ""])

Contents = Mapping[str, Path | str]
"""For each path in the project, the file to copy or the text to write."""


def create_project(folder: Path, files: Sequence[Path]) -> list[str]:
    """Start a project that reads copies of some files, and give a line about each source."""
    _refuse_existing_project(folder)
    sources, phone_region = draft_sources(list({path.resolve(): path for path in files}.values()))
    _write(folder, {**_copies(sources), "nexus.yaml": config_text(sources, phone_region)})
    return [source.notes[0] for source in sources] + _add_tooling(folder)


def create_demo(folder: Path) -> list[str]:
    """Start a project that is a copy of the demo, unbuilt."""
    _refuse_existing_project(folder)
    demo = packaged("data")
    if not (demo / "nexus.yaml").is_file():
        raise NexusError(f"The demo is missing from {demo}. Install Nexus again.")
    names = [path.relative_to(demo) for path in sorted(demo.rglob("*")) if path.is_file()]
    unbuilt = [name for name in names if not any(Path(part).match(built) for part in name.parts for built in BUILT)]
    _write(folder, {name.as_posix(): demo / name for name in unbuilt if name.name != SCHEMA_FILE})
    return _add_tooling(folder)


def _refuse_existing_project(folder: Path) -> None:
    if (folder / "nexus.yaml").exists():
        raise NexusError(f"{folder / 'nexus.yaml'} exists already. Edit it, or choose another folder.")


def _copies(sources: Sequence[DraftedSource]) -> dict[str, Path]:
    copies: dict[str, Path] = {}
    for source in sources:
        for path in source.files:
            # A glob passes over names that start with a dot, and two mailboxes may both be "All mail.mbox".
            name, number = path.name.lstrip("."), 1
            while f"sources/{source.name}/{name}".lower() in map(str.lower, copies):
                number += 1
                name = f"{number}-{path.name}"
            copies[f"sources/{source.name}/{name}"] = path
    return copies


def _add_tooling(folder: Path) -> list[str]:
    """Add what git, editors and Dagster look for, and give a line about each such file that was there."""
    tooling: Contents = {
        ".gitignore": _GITIGNORE,
        SCHEMA_FILE: json.dumps(config_schema(), indent=2) + "\n",
        "workspace.yaml": packaged("workspace.yaml"),
        "dagster.yaml": packaged("dagster.yaml"),
    }
    kept = [name for name in tooling if (folder / name).exists()]
    _write(folder, {name: content for name, content in tooling.items() if name not in kept})
    return [f"{name} was there already, and is unchanged." for name in kept]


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
                target.write_text(content, encoding="utf-8")
    except OSError as error:
        raise NexusError(f"{error.filename or folder}: {error.strerror}") from None
