"""Load the models in `sql/`: a YAML header in a comment, then one SELECT."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml

from nexus_assets.compiler.model import Column, Model, Pivot
from nexus_assets.packaged import packaged


@cache
def packaged_models() -> tuple[Model, ...]:
    """A model with `{type}` in its name stands for one model per entity type."""
    folder = packaged("sql")
    # The scripts of `sql/matching` are not models. One model, of the kind `matching`, runs them all.
    paths = sorted(path for path in folder.glob("*/**/*.sql") if folder / "matching" not in path.parents)
    return tuple(_load(path, folder) for path in paths)


def _load(path: Path, folder: Path) -> Model:
    comment, _, sql = path.read_text(encoding="utf-8").removeprefix("/*").partition("*/\n")
    header: dict[str, Any] = yaml.load(comment, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    header = {key: tuple(value) if isinstance(value, list) else value for key, value in header.items()}
    lines = {line.partition(":")[0]: number for number, line in enumerate(comment.splitlines(), 1)}
    relation, name = header.pop("creates").split()
    place = path.relative_to(folder)
    return Model(
        name=name,
        sql=sql,
        about=header.pop("about").strip(),
        layer=header.pop("layer", place.parts[0]),
        file=f"sql/{place.as_posix()}",
        lines=lines | {"sql": comment.count("\n") + 2},
        is_view=relation == "view",
        columns=tuple(Column(column, *text.split(", ", 1)) for column, text in header.pop("columns", {}).items()),
        inputs=frozenset(header.pop("inputs", ())),
        pivot=Pivot(**header.pop("pivot")) if "pivot" in header else None,
        **header,
    )
