"""Read `nexus.yaml`, with errors that name the place."""

from pathlib import Path
from typing import Any, ClassVar

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from nexus_assets.config.dbt_vars import with_dbt_vars
from nexus_assets.config.settings import Settings
from nexus_assets.errors import NexusError


class _TextLoader(yaml.SafeLoader):
    """Leaves scalars as typed, since YAML would turn `00417` into 271 and the region `NO` into false."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value!r} is given twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def read_settings(path: Path) -> Settings:
    """The settings in a `nexus.yaml`, with those that its dbt project's `vars` add."""
    try:
        return Settings.model_validate(with_dbt_vars(_read_yaml(path), path.parent))
    except ValidationError as error:
        # What was found may be someone's identifier, in a `block` or `allow` list.
        found = [repr(problem["input"]) for problem in error.errors() if isinstance(problem["input"], str)]
        causes = f"\n{path}: ".join(map(_describe, error.errors()))
        raise NexusError(causes, place=str(path), values=found) from None


def _read_yaml(path: Path) -> Any:
    try:
        return yaml.load(path.read_bytes(), _TextLoader)
    except OSError as error:
        raise NexusError(str(error.strerror), place=str(path)) from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise NexusError(str(error.problem), place=f"{path}{line}") from None
    except yaml.YAMLError as error:
        raise NexusError(f"save it as UTF-8 ({str(error).splitlines()[0]})", place=str(path)) from None


def _describe(problem: ErrorDetails) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in problem["loc"] if step != "[key]")
    place = "".join(steps).lstrip(".")
    cause = problem["msg"].removeprefix("Value error, ") + (" (found {})" if isinstance(problem["input"], str) else "")
    return f"{place}: {cause}" if place else cause
