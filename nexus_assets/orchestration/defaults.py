"""Let Dagster's commands find the project unaided. `nexus_assets.pth` calls this as Python starts.

`dagster asset materialize` reads no workspace file, and refuses a partitioned asset unless it is given partitions.
It does take defaults for its options from the environment, so this sets those that the user left out.
"""

import os
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from dotenv import dotenv_values

from nexus_assets.config.project import find_project, load_project
from nexus_assets.errors import NexusError
from nexus_assets.garbage import collect_less

MODULE = "nexus_assets.definitions"

_PREFIXES = {
    ("dagster", "asset", "materialize"): "DAGSTER_CLI_ASSET_MATERIALIZE",
    ("dagster", "dev"): "DAGSTER_CLI_DEV",
    ("dg", "launch"): "DAGSTER_DG_LAUNCH",
    ("dg", "dev"): "DAGSTER_DG_DEV",
}
_DAGSTER_ABOUT_ITSELF = "Function `asset_materialize_command` is superseded|Parameter `include_sources` .* in beta"
_SHORT = {"-m": "module-name", "-f": "python-file", "-a": "attribute", "-c": "config", "-w": "workspace"}
_OTHER_CODE = ("python-file", "package-name", "autoload-defs-module-name", "attribute", "workspace", "target-path")


def apply_defaults() -> None:
    defaults = defaults_for(sys.orig_argv[2:] if sys.orig_argv[1] == "-m" else sys.orig_argv[1:], os.environ)
    os.environ.update(defaults)
    if MODULE in defaults.values():
        warnings.filterwarnings("ignore", _DAGSTER_ABOUT_ITSELF)
        collect_less()


def defaults_for(arguments: Sequence[str], environment: Mapping[str, str]) -> dict[str, str]:
    """The variables to set for a command line: none if there is no project here."""
    words = (Path(arguments[0]).stem, *arguments[1:])
    prefix = next((prefix for command, prefix in _PREFIXES.items() if words[: len(command)] == command), None)
    if prefix is None:
        return {}

    def given(option: str) -> str | None:
        names = (_variable(prefix, option), _variable("DAGSTER", option))
        return _options(words).get(option) or next((environment[name] for name in names if name in environment), None)

    # Dagster loads `.env` only after it has read its options.
    root = find_project(dotenv_values(".env").get("NEXUS_PROJECT"))
    if root is None or (words[0] == "dg" and _is_dg_project()):
        return {}

    if given("module-name") not in (None, MODULE) or any(map(given, _OTHER_CODE)):
        # A user's own module needs the partitions too, when its assets are selected together with `entities`.
        selected = (given("select") or given("assets") or "").split(",")
        options = _partitions(root, given) if "entities" in (each.strip(" +*") for each in selected) else {}
        return {_variable(prefix, option): value for option, value in options.items()}

    if words[1] != "dev":
        variables = {_variable(prefix, option): value for option, value in _run_options(root, given).items()}
    else:
        # The UI uploads any telemetry that other commands have logged, whatever dagster.yaml says.
        variables = {"DAGSTER_DISABLE_TELEMETRY": "1"}
        if words[0] == "dg" and Path("workspace.yaml").is_file() and not given("module-name"):
            variables[_variable(prefix, "workspace")] = "workspace.yaml"
    # dg reads its telemetry setting from the dagster.yaml in DAGSTER_HOME alone.
    if words[0] == "dg" and "DAGSTER_HOME" not in environment and Path("dagster.yaml").is_file():
        variables["DAGSTER_HOME"] = str(Path.cwd())
    return variables


def _run_options(root: Path, given: Callable[[str], str | None]) -> dict[str, str]:
    options = {"module-name": MODULE}
    if not (given("config") or given("config-json")):
        options["config-json"] = '{"loggers": {"plain": {}}}'
    return options | _partitions(root, given)


def _partitions(root: Path, given: Callable[[str], str | None]) -> dict[str, str]:
    if not (given("partition") or given("partition-range")):
        # Loading the definitions reports a bad config, in a place where the command can fail cleanly.
        with suppress(NexusError):
            entity_types = list(load_project(root).settings.entity_types)
            return {"partition-range": f"{entity_types[0]}...{entity_types[-1]}"}
    return {}


def _options(words: Sequence[str]) -> dict[str, str]:
    """Each option's value, written as `--name value`, `--name=value`, `-n value` or `-nvalue`."""
    options = {}
    for word, following in zip(words, (*words[1:], ""), strict=True):
        if word.startswith("--"):
            name, _, value = word[2:].partition("=")
            options[name] = value or following
        elif word[:2] in _SHORT:
            options[_SHORT[word[:2]]] = word[2:] or following
    return options


def _variable(prefix: str, option: str) -> str:
    return f"{prefix}_{option}".upper().replace("-", "_")


def _is_dg_project() -> bool:
    """Such a project names its own code."""
    pyproject = Path("pyproject.toml")
    return Path("dg.toml").exists() or (pyproject.is_file() and b"[tool.dg" in pyproject.read_bytes())
