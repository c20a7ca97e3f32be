"""The catalog's tables. Their rows come from `sql/final/catalog`; here they get their constraints."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from duckdb import DuckDBPyConnection

from nexus_assets.config.project import Project
from nexus_assets.engines.protocol import Engine
from nexus_assets.fingerprints import fingerprint
from nexus_assets.pipeline.artifacts import Artifact, source_artifacts, table_artifacts
from nexus_assets.pipeline.model import Model
from nexus_assets.pipeline.rule_tables import select_rows, text_list

if TYPE_CHECKING:
    from nexus_assets.pipeline.runs import Run

_NULLABLE = ("description", "business_description", "update_date", "migration_insert_id", "migration_update_id")
_MORE_CONSTRAINTS = {
    "catalog.entity": ["unique (name, source)", "foreign key (type) references catalog.constraint_entity_type (type)"]
}


def with_catalog(project: Project, graph: dict[str, Model]) -> dict[str, Model]:
    """The graph, with catalog models that list all the others."""
    types, entity, migration = (graph[f"catalog.{name}"] for name in ("constraint_entity_type", "entity", "migration"))
    tables = table_artifacts(graph.values())
    models = [
        Model("scratch.artifacts", "", asset=entity.name, create=partial(_list_artifacts, tables)),
        replace(graph["scratch.catalog_changes"], variables=_last_tables),
        replace(types, create=partial(_add_types, types)),
        replace(entity, create=partial(_write, entity), inputs=frozenset([types.name]), version=fingerprint(tables)),
        replace(migration, create=partial(_write, migration)),
    ]
    kept = {name: model for name, model in graph.items() if not name.startswith("nexus_catalog.")}
    return kept | {model.name: model for model in models}


def _list_artifacts(tables: list[Artifact], engine: Engine, run: "Run") -> None:
    found = (*source_artifacts(run.project, run.inputs.values()), *tables)
    artifacts = {(each.name, each.source): each for each in found}.values()
    engine.create_table("scratch.artifacts", select_rows(dict.fromkeys(Artifact._fields, "varchar"), artifacts))


def _last_tables(engine: Engine, run: "Run") -> Mapping[str, str]:
    models = {name: run.graph[f"catalog.{name}"] for name in ("entity", "migration")}
    return {
        f"last_{name}": model.name if engine.columns(model.name) else f"({_no_rows(model)})"
        for name, model in models.items()
    }


def _add_types(model: Model, engine: Engine, run: "Run") -> None:
    """Only those that are missing: a row that the foreign key points to cannot be written again."""
    _ensure_table(model, engine)
    known = text_list(name for (name,) in engine.rows(f"select type from {model.name}"))
    engine.replace_rows(model.name, "false", f"{model.sql} where type not in ({known})")


def _write(model: Model, engine: Engine, run: "Run") -> None:
    _ensure_table(model, engine)
    engine.replace_rows(model.name, model.replaces or "true", model.sql)


def _ensure_table(model: Model, engine: Engine) -> None:
    from nexus_assets.engines.duckdb.engine import DuckEngine

    if isinstance(engine, DuckEngine):
        engine.db.execute("create schema if not exists catalog")
    if not engine.columns(model.name):
        engine.create_table(model.name, _no_rows(model))
    if isinstance(engine, DuckEngine):
        _constrain(model, engine.db)


def _constrain(model: Model, db: DuckDBPyConnection) -> None:
    """Remake a table that has no constraints, because it is new or came from another engine."""
    if any(is_key for *_, is_key in db.execute(f"pragma table_info('{model.name}')").fetchall()):
        return
    parts = [f"{each.name} {each.type}{'' if each.name in _NULLABLE else ' not null'}" for each in model.columns]
    parts += [f"primary key ({', '.join(model.key)})", *_MORE_CONSTRAINTS.get(model.name, ())]
    db.execute(f"""
        create table scratch.unconstrained as select * from {model.name};
        drop table {model.name};
        create table {model.name} ({", ".join(parts)});
        insert into {model.name} select * from scratch.unconstrained;
        drop table scratch.unconstrained""")


def _no_rows(model: Model) -> str:
    return select_rows({column.name: column.type for column in model.columns}, [])
