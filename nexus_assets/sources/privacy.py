"""Keep whatever Nexus writes no more readable than the sources and the database."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from nexus_assets.config.databases import DatabaseRows, Location
from nexus_assets.config.project import Project
from nexus_assets.errors import NexusError
from nexus_assets.sources.feeds import remote_locations, watched_files


@dataclass(frozen=True)
class Audience:
    """Who may read, besides the owner: everyone, one group or nobody."""

    is_everyone: bool = False
    group: int | None = None

    def restrict(self, path: Path) -> None:
        """Take away the permissions of anyone else. It grants none, and leaves alone a file that is not ours."""
        if self.is_everyone:
            return
        with suppress(FileNotFoundError, PermissionError):
            if self.group is not None and path.stat().st_gid != self.group:
                with suppress(PermissionError):
                    os.chown(path, -1, self.group)
            found = path.stat()
            closed = stat.S_IRWXO if found.st_gid == self.group else stat.S_IRWXO | stat.S_IRWXG
            if found.st_mode & closed:
                path.chmod(stat.S_IMODE(found.st_mode) & ~closed)


def audience(project: Project) -> Audience:
    """Those who can read every source file, and the database if there is one."""
    files = [*watched_files(project), project.database]
    for location in remote_locations(project.settings):
        # A server is open to whoever can read its credentials. In the environment, that is the owner alone.
        if not (file := _database_file(project, location) or project.root / ".env").exists():
            return Audience()
        files.append(file)
    return audience_of(files, project.root)


def _database_file(project: Project, location: Location) -> Path | None:
    if isinstance(location, DatabaseRows):
        # The database libraries are slow to import.
        from nexus_assets.stores.databases import database_file

        with suppress(NexusError):
            return database_file(project, location.database)
    return None


def audience_of(files: Iterable[Path], destination: Path) -> Audience:
    """Those who can read all of these files. A folder that also holds `destination` guards both, so does not count."""
    real = {file.resolve() for file in files}
    folders = {folder for file in real for folder in file.parents} - {destination, *destination.parents}
    groups = set()
    for paths, others_bit, group_bit in ((real, stat.S_IROTH, stat.S_IRGRP), (folders, stat.S_IXOTH, stat.S_IXGRP)):
        for path in paths:
            with suppress(FileNotFoundError):
                found = path.stat()
                if not found.st_mode & others_bit:
                    groups.add(found.st_gid if found.st_mode & group_bit else None)
    return Audience(is_everyone=not groups, group=groups.pop() if len(groups) == 1 else None)


def make_folder(folder: Path, readers: Audience) -> None:
    """Create a folder that is Nexus's own if need be, and close it to anyone else."""
    folder.mkdir(parents=True, exist_ok=True)
    readers.restrict(folder)
