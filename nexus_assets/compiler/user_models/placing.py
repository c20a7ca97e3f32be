"""Give a project's own models, in SQL, Python or dbt, their place in the graph."""

import re
from collections.abc import Collection
from dataclasses import replace

from nexus_assets.compiler.config_tables import constant_model
from nexus_assets.compiler.dbt.files import dbt_files
from nexus_assets.compiler.dbt.nodes import Json, read_nodes
from nexus_assets.compiler.dbt.stages import dbt_models, with_stages
from nexus_assets.compiler.model import Column, Graph, Model
from nexus_assets.compiler.ordering import in_order, inputs_of, upstream
from nexus_assets.compiler.user_models import refusals
from nexus_assets.compiler.user_models.folder import model_files, read_model
from nexus_assets.config.project import Project
from nexus_assets.config.section import trait_name
from nexus_assets.errors import NexusError, suggestion
from nexus_assets.fingerprints import fingerprint

# For each setting that lists models: the table that gathers their rows, and the columns that each must have.
_LISTS = {
    "states": ("work.state_rows", "entity_id entity_type state_name state_value state_entered_at"),
    "computed_traits": ("work.computed_rows", "entity_id entity_type trait_name trait_value source"),
}
_STATE_NAME = re.compile(r"'([^'{\n]+)'\s+as\s+state_name\b", re.IGNORECASE)


def with_user_models(project: Project, packaged: Graph, dbt_manifest: Json | None) -> dict[str, Model]:
    """The graph with the project's models in it, and its states and computed traits fed by those that it lists."""
    in_folder = [read_model(project, file)[0] for file in model_files(project)]
    settings, files, nodes = project.settings, dbt_files(project), []
    if files and dbt_manifest:
        tables = {model.name for model in (*packaged.values(), *in_folder) if model.schema == "main"}
        nodes = read_nodes(project.root, files, dbt_manifest, tables)
    elif name := next((table.dbt for each in settings.sources for table in each.tables.values() if table.dbt), None):
        raise NexusError(f"a source reads the dbt model {name}, so dbt.project_dir must be set.", place="nexus.yaml")

    own = [*in_folder, *dbt_models(nodes)]
    names = [model.name for model in own]
    refusals.refuse_bad_names(own, packaged)
    graph = {**packaged, **{model.name: model for model in own}}
    refusals.refuse_unknown_tables(own, graph)
    for setting in _LISTS:
        graph |= _listed(setting, getattr(settings, setting) + (files.listed(setting) if files else ()), graph, names)
    # A state that nobody is in yet keeps its column, or the models that read it would fail.
    texts = [graph[name].sql for name in graph["work.state_rows"].inputs if name in names]
    written = sorted({(trait_name(name),) for text in texts for name in _STATE_NAME.findall(text)})
    graph["work.written_state_names"] = constant_model("work.written_state_names", "state_name", written)

    early = upstream(["work.state_rows", "work.computed_rows"] if own else [], graph)
    refusals.refuse_reading_entities([model for model in own if model.name in early])
    # Only to refuse a cycle.
    in_order({name: inputs_of(name, graph) for name in upstream(names, graph)}, graph)
    return with_stages(project, files, nodes, graph) if files else graph


def _listed(setting: str, listed: Collection[str], graph: Graph, own: Collection[str]) -> dict[str, Model]:
    """The models that a setting names, each with a check of its columns, and the table that gathers their rows."""
    table, columns = _LISTS[setting]
    models = {}
    for written in listed:
        if (name := written.lower().removesuffix(".sql").removesuffix(".py")) not in own:
            cause = f"no model is named {written!r}, in models/ or in a dbt project.{suggestion(name, own)}"
            raise NexusError(cause, place=f"nexus.yaml: {setting}")
        # The version changes so that a model is checked when it is first listed.
        version, declared = f"{graph[name].version} {setting}", tuple(Column(each, "") for each in columns.split())
        models[name] = replace(graph[name], columns=declared, has_more_columns=True, version=version)
    rows = replace(graph[table], inputs=graph[table].inputs | models.keys(), version=fingerprint(sorted(models)))
    return models | {table: rows}
