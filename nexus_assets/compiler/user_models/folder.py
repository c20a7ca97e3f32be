"""The models in a project's `models/` folder."""

import re
from dataclasses import dataclass
from pathlib import Path

from nexus_assets.compiler.model import Model
from nexus_assets.compiler.user_models.freshness import Needs
from nexus_assets.compiler.user_models.python_models import parse_function
from nexus_assets.compiler.user_models.sql_models import parse_select
from nexus_assets.config.project import Project
from nexus_assets.errors import NexusError

_OPENING_COMMENT = re.compile(r"\s*(?:/\*(.*?)\*/|((?:--[^\n]*\n)+))", re.DOTALL)


@dataclass(frozen=True)
class ModelFile:
    path: Path
    place: str
    code: str
    about: str
    needs: Needs

    @property
    def name(self) -> str:
        return self.path.stem.lower()


def model_files(project: Project) -> list[Path]:
    """The SQL and Python files in `models/`, except those that are sources' tables or a dbt project's."""
    settings = project.settings
    tables = [table for source in settings.sources for table in source.tables.values()]
    others = {(project.root / table.sql).resolve() for table in tables if table.sql}
    if settings.dbt and project.models.is_relative_to((project.root / settings.dbt.project_dir).resolve()):
        return []
    return [
        file
        for file in sorted(project.models.rglob("*"))
        if file.suffix.lower() in (".sql", ".py")
        and not any(part.startswith((".", "_", "~", "#")) for part in file.relative_to(project.models).parts)
        and file.resolve() not in others
    ]


def read_model(project: Project, file: Path) -> ModelFile:
    place = file.relative_to(project.root).as_posix()
    try:
        text = file.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise NexusError(f"cannot be read as UTF-8 text: {error}", place=place) from None
    if file.suffix.lower() == ".py":
        return ModelFile(file, place, text, *parse_function(text, file.stem, place))
    select, needs = parse_select(text, place)
    comment = _OPENING_COMMENT.match(text)
    about = re.sub(r"(?m)^--", "", comment[1] or comment[2] or "") if comment else ""
    return ModelFile(file, place, select, " ".join(about.split()), needs)


def folder_models(project: Project) -> list[Model]:
    files = [read_model(project, file) for file in model_files(project)]
    return [
        Model(
            name=file.name,
            sql=file.code,
            kind="python" if file.path.suffix.lower() == ".py" else "user_sql",
            about=file.about or f"The project's own model, from {file.place}.",
            layer="models",
            file=file.place,
            inputs=file.needs.tables,
            partitioned_by=None,
            version=file.needs.version(project.root),
        )
        for file in files
    ]
