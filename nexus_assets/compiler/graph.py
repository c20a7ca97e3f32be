"""All the models of a project: the packaged ones, those that its config gives, and its own."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from nexus_assets.compiler.config_tables import config_constants, config_models, constant_model, select_rows
from nexus_assets.compiler.dbt.nodes import Json
from nexus_assets.compiler.model import READ_STEP, Graph, Model
from nexus_assets.compiler.sql_files import packaged_models
from nexus_assets.compiler.user_models.folder import model_files
from nexus_assets.compiler.user_models.placing import with_user_models
from nexus_assets.config.project import Project
from nexus_assets.fingerprints import fingerprint
from nexus_assets.identity.overrides import COLUMNS
from nexus_assets.identity.suppressions import read_suppressions

RUN_TABLES = {
    "work.inputs": "input_key integer, source_name, feed, path, fingerprint, precedence integer, "
    "snapshot_at timestamp, next_snapshot_at timestamp, named_at timestamp",
    "work.this_run": "run_id integer, started_at timestamp",
    "work.overrides": ", ".join(COLUMNS),
    "work.fingerprints": "name, fingerprint",
}
"""The columns of the tables that tell the models about a run. They are empty here, and a plan fills them."""


def compile_graph(project: Project, dbt_manifest: Json | None = None) -> Graph:
    """By name. A project with dbt needs the manifest that dbt has parsed."""
    suppressions = read_suppressions(project)
    models = [
        *_packaged(project.settings.entity_types),
        *config_models(project.settings, suppressions),
        *(constant_model(name, columns, []) for name, columns in RUN_TABLES.items()),
        Model(READ_STEP, kind="read"),
    ]
    graph = _switched({model.name: model for model in models}, config_constants(project.settings, suppressions))
    graph = with_user_models(project, graph, dbt_manifest)
    listed = fingerprint([(model.name, model.about, model.file) for model in graph.values() if model.is_public])
    return graph | {"catalog.entity": replace(graph["catalog.entity"], version=listed)}


def table_names(project: Project) -> set[str]:
    """The tables that Nexus builds and a dbt model may read."""
    names = {model.name for model in _packaged(project.settings.entity_types) if model.schema == "main"}
    return names | {file.stem.lower() for file in model_files(project)}


def _packaged(entity_types: Collection[str]) -> list[Model]:
    models = [each for model in packaged_models() for each in _for_each_type(model, entity_types)]
    results = [model.name for model in models if model.is_public and model.schema == "main"]
    return [
        *models,
        _union("work.identifiers_of_all_types", [f"resolved_{name}_identifiers" for name in entity_types]),
        *(replace(_union(f"nexus_{name}", [name]), asset=name) for name in results),
        Model("scratch.artifacts", kind="artifacts", asset="catalog.entity"),
        Model("work.state_rows", kind="state_rows", inputs=frozenset(["work.live_entities"])),
        Model("work.computed_rows", kind="computed_rows", inputs=frozenset(["work.live_entities"])),
    ]


def _union(name: str, tables: list[str]) -> Model:
    select = " union all ".join(f"select * from main.{table}" for table in tables)
    return Model(name, select, is_view=True, inputs=frozenset(tables))


def _for_each_type(model: Model, entity_types: Collection[str]) -> list[Model]:
    if "{type}" not in model.name:
        return [model]
    return [
        replace(
            model,
            name=model.name.replace("{type}", name),
            sql=model.sql.replace("{type}", name),
            about=model.about.replace("{type}", name),
            columns=tuple(replace(each, about=each.about.replace("{type}", name)) for each in model.columns),
        )
        for name in entity_types
    ]


def _switched(models: Graph, constants: Mapping[str, str]) -> dict[str, Model]:
    """A model whose `only_if` is false is dropped, unless it is `otherwise` empty or does another model's work."""
    graph = {}
    for name, model in models.items():
        if model.only_if is None or constants[model.only_if] == "true":
            graph[name] = model
        elif model.otherwise == "empty":
            no_rows = select_rows({column.name: column.sql_type for column in model.columns}, [])
            graph[name] = replace(model, sql=no_rows, kind="select", inputs=frozenset(), replaces=None)
        elif model.otherwise:
            graph[name] = model.doing(models[model.otherwise])
    return graph
