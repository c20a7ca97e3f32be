"""Run dbt on a copy of the project under `.nexus/`, which adds the `nexus` package and a profile."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Collection, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from filelock import BaseFileLock, FileLock

from nexus_assets.compiler.dbt.files import PACKAGE, DbtFiles, dbt_files
from nexus_assets.compiler.dbt.nodes import Json
from nexus_assets.compiler.graph import table_names
from nexus_assets.config.project import Project
from nexus_assets.errors import NexusError
from nexus_assets.fingerprints import fingerprint
from nexus_assets.sources.privacy import audience, make_folder
from nexus_assets.vocabulary import ID_PREFIXES

_HERE = Path(__file__).parent
_NAMING_MACRO = re.compile(rb"(\bmacro\s+)(generate_schema_name|generate_alias_name)\b")


@dataclass(frozen=True)
class Workspace:
    project: Project
    files: DbtFiles
    tables: Collection[str]
    """The names that `ref()` may give besides the dbt project's own."""

    @property
    def folder(self) -> Path:
        return self.project.private / "dbt"

    def manifest(self) -> Json:
        """Calls dbt only if the project has changed since it was last parsed."""
        if not self._is_parsed():
            with _lock(self.project):
                self._parse()
        return last_manifest(self.project)

    def build(self, database: Path, selectors: Iterable[Mapping[str, str]]) -> list[Json]:
        """Build and test the nodes that meet every method of one of the selectors, and give dbt's results."""
        definition = [
            {"intersection": [{"method": m, "value": v, "indirect_selection": "empty"} for m, v in each.items()]}
            for each in selectors
        ]
        with _lock(self.project):
            self._parse()
            self._write("selectors.yml", {"selectors": [{"name": "stale", "definition": {"union": definition}}]})
            results = self.folder / "target" / "run_results.json"
            results.unlink(missing_ok=True)
            # An incremental model would keep the ids of entities that have since merged or gone.
            done = self._call(database, "build", "--selector", "stale", "--full-refresh")
            found: list[Json] = json.loads(results.read_bytes())["results"] if results.exists() else []
        if done.returncode and not any(each["status"] in ("error", "fail") for each in found):
            raise self._failure(done)
        return found

    @cached_property
    def _stamp(self) -> str:
        shipped = [file.read_bytes() for file in sorted(_HERE.rglob("*.sql"))]
        return fingerprint(self.files.stamp(), sorted(self.tables), str(self.folder), shipped)

    def _is_parsed(self) -> bool:
        return (self.folder / f"parsed-{self._stamp}").exists()

    def _parse(self) -> None:
        """Bring the copy up to date. The caller holds the lock."""
        if self._is_parsed():
            return
        self._copy()
        # Parsing opens no database. Naming the working copy lets a build reuse the parse.
        done = self._call(self.project.private / "draft" / self.project.database.name, "parse")
        if done.returncode:
            raise self._failure(done)
        # dbt writes its own again at each call, while others may be reading this one.
        (self.folder / "target" / "manifest.json").replace(self.folder / "manifest.json")
        (self.folder / f"parsed-{self._stamp}").touch()

    def _copy(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        macros = [self.files.root / folder for folder in self.files.folders("macro-paths")]
        paths = self.files.paths()
        overrides = (_HERE / "overrides.sql").read_bytes()
        for path in paths:
            if path.suffix == ".csv":
                self._link(path)
                continue
            content = path.read_bytes()
            if any(map(path.is_relative_to, macros)):
                if re.search(rb"\bmacro\s+create_nexus_id\b", content):
                    overrides = re.sub(rb"\bmacro create_nexus_id\b", b"macro unused_create_nexus_id", overrides)
                content = _NAMING_MACRO.sub(rb"\1unused_\2", content)
            self._write(path.relative_to(self.files.root), content)
        self._write(Path(self.files.folders("macro-paths")[0], "nexus_overrides.sql"), overrides)

        package = Path(self.files.folders("packages-install-path")[0], PACKAGE)
        shutil.copytree(_HERE / "package", self.folder / package)
        prefixes = f"{{% macro entity_id_prefixes() %}}{{{{ return({ID_PREFIXES}) }}}}{{% endmacro %}}"
        self._write(package / "macros" / "entity_id_prefixes.sql", prefixes.encode())
        # A model of the project's own with such a name is refused later, in plainer words than dbt's.
        own = {path.stem.lower() for path in paths if path.suffix in (".sql", ".py", ".csv") and self._is_table(path)}
        for name in set(self.tables) - own:
            self._write(package / "models" / f"{name}.sql", b"select 'Nexus builds this table'")

    def _link(self, seed: Path) -> None:
        """A copy of a seed would keep the rows of someone who has been erased."""
        link = self.folder / seed.relative_to(self.files.root)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(seed)

    def _is_table(self, path: Path) -> bool:
        folders = (folder for setting in ("model-paths", "seed-paths") for folder in self.files.folders(setting))
        return any(path.is_relative_to(self.files.root / folder) for folder in folders)

    def _call(self, database: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
        settings = {
            "TimeZone": "UTC",
            "file_search_path": ",".join(dict.fromkeys([".", self.files.place])).replace("'", "''"),
            "autoinstall_known_extensions": False,
            **self.project.settings.model_dump(include={"memory_limit", "threads"}, exclude_none=True),
        }
        target = {"type": "duckdb", "path": str(database), "settings": settings}
        self._write("profiles.yml", {"nexus": {"target": "nexus", "outputs": {"nexus": target}}})
        options = {
            "--project-dir": self.folder,
            "--profiles-dir": self.folder,
            "--target-path": self.folder / "target",
            "--log-path": self.folder / "logs",
            "--profile": "nexus",
            "--target": "nexus",
        }
        # -P keeps a project's own dbt/ folder from being imported.
        command = [sys.executable, "-P", "-c", "from dbt.cli.main import cli; cli()", *arguments]
        command += [f"{option}={value}" for option, value in options.items()]
        command += ["--quiet", "--no-use-colors", "--write-json", "--no-send-anonymous-usage-stats"]
        return subprocess.run(
            command,
            cwd=self.project.root,
            env=os.environ | {"DO_NOT_TRACK": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            check=False,
        )

    def _failure(self, done: subprocess.CompletedProcess[str]) -> NexusError:
        output = re.sub(r"(?m)^\d\d:\d\d:\d\d +(Encountered an error:\n)?", "", done.stdout).strip()
        return NexusError("dbt failed: {}", place=self.files.place, values=[output])

    def _write(self, path: str | Path, content: bytes | Json) -> None:
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else json.dumps(content, ensure_ascii=False).encode())


def open_workspace(project: Project) -> Workspace:
    """For a project whose config names a dbt project."""
    files = dbt_files(project)
    assert files is not None
    return Workspace(project, files, table_names(project))


def last_manifest(project: Project) -> Json:
    """The manifest that the project's graph was last loaded from."""
    file = project.private / "dbt" / "manifest.json"
    # A long call of dbt holds the lock, so wait for it only while the copy is being made again.
    with nullcontext() if file.exists() else _lock(project):
        return dict(json.loads(file.read_bytes()))


def _lock(project: Project) -> BaseFileLock:
    """Dagster may load the project while a run uses it, so the copy has a lock of its own."""
    make_folder(project.private, audience(project))
    return FileLock(project.private / "dbt.lock")
