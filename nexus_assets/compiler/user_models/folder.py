"""The models in a project's `models/` folder."""

import re
from pathlib import Path

from nexus_assets.compiler.model import Model
from nexus_assets.compiler.user_models.freshness import Needs
from nexus_assets.compiler.user_models.python_models import parse_function
from nexus_assets.compiler.user_models.sql_models import parse_select
from nexus_assets.config.project import Project
from nexus_assets.errors import NexusError

_OPENING_COMMENT = re.compile(r"\s*(?:/\*(.*?)\*/|((?:--[^\n]*\n)+))", re.DOTALL)


def model_files(project: Project) -> list[Path]:
    """The SQL and Python files in `models/`, except those that are sources' tables or a dbt project's."""
    settings = project.settings
    others = {(project.root / file).resolve() for file in settings.sql_files}
    if settings.dbt and project.models.is_relative_to((project.root / settings.dbt.project_dir).resolve()):
        return []
    return [
        file
        for file in sorted(project.models.rglob("*"))
        if file.suffix.lower() in (".sql", ".py")
        and not any(part.startswith((".", "_", "~", "#")) for part in file.relative_to(project.models).parts)
        and file.resolve() not in others
    ]


def read_model(project: Project, file: Path) -> tuple[Model, Needs]:
    place, is_python = file.relative_to(project.root).as_posix(), file.suffix.lower() == ".py"
    try:
        code = file.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise NexusError(f"cannot be read as UTF-8 text: {error}", place=place) from None
    if is_python:
        about, needs = parse_function(code, file.stem, place)
    else:
        about = _opening_comment(code)
        code, needs = parse_select(code, place)
    model = Model(
        name=file.stem.lower(),
        sql=code,
        kind="python" if is_python else "user_sql",
        about=about or f"The project's own model, from {place}.",
        layer="models",
        file=place,
        inputs=needs.tables,
        partitioned_by=None,
        version=needs.version(project.root),
    )
    return model, needs


def _opening_comment(sql: str) -> str:
    comment = _OPENING_COMMENT.match(sql)
    return " ".join(re.sub(r"(?m)^--", "", comment[1] or comment[2] or "").split()) if comment else ""
