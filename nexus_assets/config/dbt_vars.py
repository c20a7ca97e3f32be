"""The settings that a dbt project gives under `vars`, as dbt-nexus has them. `nexus.yaml` wins over these."""

from pathlib import Path
from typing import Any

import yaml

_SETTINGS = ("entity_types", "entity_resolution_enabled", "relationship_scoring_enabled", "relationship_recency_decay")
_SOURCE_SETTINGS = ("events", "entities", "entity_types", "relationships", "relationship_types")


def with_dbt_vars(config: Any, root: Path) -> Any:
    """`config` is the text of `nexus.yaml`, parsed but not yet validated."""
    try:
        file = root / Path(config["dbt"]["project_dir"]).expanduser() / "dbt_project.yml"
        variables = dict(yaml.safe_load(file.read_bytes())["vars"])
    except (TypeError, KeyError, ValueError, OSError, yaml.YAMLError):
        # There are none, or the fault is one that validation or the compiler names.
        return config
    listed = variables.get("sources")
    by_name = {each.get("name"): each for each in listed if isinstance(each, dict)} if isinstance(listed, list) else {}

    def with_switches(source: Any) -> Any:
        given = by_name.get(source.get("name"), {}) if isinstance(source, dict) else {}
        return {key: given[key] for key in _SOURCE_SETTINGS if key in given} | source if given else source

    merged = {name: variables[f"nexus_{name}"] for name in _SETTINGS if f"nexus_{name}" in variables} | config
    if isinstance(config.get("sources"), list):
        merged["sources"] = [with_switches(source) for source in config["sources"]]
    return merged
