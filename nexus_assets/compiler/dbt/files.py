"""The files of a dbt project, which Nexus reads and never writes to."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from nexus_assets.compiler.user_models.freshness import file_states
from nexus_assets.config.project import Project
from nexus_assets.config.section import as_list
from nexus_assets.errors import NexusError
from nexus_assets.fingerprints import fingerprint

PACKAGE = "nexus"

_FOLDERS = {
    "model-paths": "models",
    "seed-paths": "seeds",
    "snapshot-paths": "snapshots",
    "test-paths": "tests",
    "macro-paths": "macros",
    "docs-paths": "docs",
    "analysis-paths": "analyses",
    "packages-install-path": "dbt_packages",
}
_SUFFIXES = (".sql", ".py", ".yml", ".yaml", ".md", ".csv")
_ENV_VAR = re.compile(rb"""env_var\(\s*[\\'"]+(\w+)""")


@dataclass(frozen=True)
class DbtFiles:
    root: Path
    place: str
    """The folder as the config names it, for messages."""
    config: dict[str, Any]
    """`dbt_project.yml`."""

    def folders(self, setting: str) -> list[str]:
        return [str(each) for each in as_list(self.config.get(setting) or _FOLDERS[setting])]

    def listed(self, setting: str) -> tuple[str, ...]:
        """The models that `vars: nexus:` lists as `states` or `computed_traits`, as dbt-nexus has it."""
        variables = (self.config.get("vars") or {}).get(PACKAGE)
        return tuple(map(str, as_list(variables.get(setting) or []))) if isinstance(variables, dict) else ()

    def paths(self) -> list[Path]:
        """What dbt reads. An installed dbt-nexus is left out, since Nexus takes its place."""
        replaced = self.root / self.folders("packages-install-path")[0] / PACKAGE
        found = {self.root / "dbt_project.yml", *self.root.glob(".dbtignore")}
        for folder in (self.root / folder for setting in _FOLDERS for folder in self.folders(setting)):
            for parent, children, names in os.walk(folder, followlinks=True):
                children[:] = [
                    name
                    for name in children
                    if not name.startswith(".") and name != "integration_tests" and Path(parent, name) != replaced
                ]
                found.update(Path(parent, name) for name in names if name.endswith(_SUFFIXES) and name[0] != ".")
        return sorted(found)

    def stamp(self) -> str:
        """Changes with any file, and with any environment variable that a file names."""
        paths = self.paths()
        texts = {str(path.relative_to(self.root)): path.read_bytes() for path in paths if path.suffix != ".csv"}
        seeds = file_states(self.root, [path for path in paths if path.suffix == ".csv"])
        return fingerprint(texts, seeds, environment(b"\n".join(texts.values())))


def dbt_files(project: Project) -> DbtFiles | None:
    """The dbt project that the config names, if it names one."""
    if project.settings.dbt is None:
        return None
    place = Path(project.settings.dbt.project_dir).expanduser()
    file = place / "dbt_project.yml"
    try:
        config = yaml.safe_load((project.root / file).read_bytes())
    except OSError as error:
        raise NexusError(f"dbt.project_dir needs {file}: {error.strerror}", place="nexus.yaml") from None
    except yaml.YAMLError as error:
        raise NexusError(f"not valid YAML: {error}", place=str(file)) from None
    if not isinstance(config, dict) or config.get("name") in (None, PACKAGE):
        raise NexusError(
            f"give the project a name, and not {PACKAGE!r}, which is that of Nexus's package", place=str(file)
        )
    files = DbtFiles((project.root / place).resolve(), place.as_posix(), config)
    for setting in _FOLDERS:
        if any(Path(each).is_absolute() or ".." in Path(each).parts for each in files.folders(setting)):
            raise NexusError(f"{setting} must lie inside the dbt project. Link the folder into it.", place=str(file))
    return files


def environment(text: bytes) -> list[tuple[str, str | None]]:
    """The environment variables that some Jinja reads, with their values."""
    return [(name, os.environ.get(name)) for name in sorted({name.decode() for name in _ENV_VAR.findall(text)})]
