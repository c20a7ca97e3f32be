"""Load a project's models, calling dbt first if it has some to parse."""

from contextlib import suppress
from pathlib import Path

from nexus_assets.compiler.dbt.files import dbt_files
from nexus_assets.compiler.dbt.nodes import read_nodes
from nexus_assets.compiler.graph import compile_graph
from nexus_assets.compiler.model import Graph
from nexus_assets.compiler.user_models.folder import model_files, read_model
from nexus_assets.compiler.user_models.freshness import outside_files
from nexus_assets.compiler.user_models.sql_models import source_sql_needs
from nexus_assets.config.project import Project
from nexus_assets.errors import NexusError
from nexus_assets.runtime.dbt.workspace import last_manifest, open_workspace


def load_graph(project: Project) -> Graph:
    return compile_graph(project, open_workspace(project).manifest() if project.settings.dbt else None)


def watched_model_files(project: Project) -> list[Path]:
    """The files whose change makes a model stale. A broken model is among them, and the build says what is wrong."""
    paths = model_files(project)
    patterns: set[str] = set()
    for path in paths:
        with suppress(NexusError):
            patterns |= read_model(project, path)[1].files
    for file in project.settings.sql_files:
        patterns |= source_sql_needs(project.root, file).files
    with suppress(NexusError, OSError):
        if files := dbt_files(project):
            paths += files.paths()
            nodes = read_nodes(project.root, files, last_manifest(project), ())
            patterns.update(pattern for node in nodes for pattern in node.needs.files)
    return sorted({*paths, *outside_files(project.root, patterns)})
