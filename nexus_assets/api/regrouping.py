"""How some identifiers would be grouped under other overrides.

The build's own models and guards work it out, on those identifiers alone, in a database that lives in memory.
Matching needs every entity to score a pair, so its links stay as they are, unless they would undo a separation.
"""

from collections.abc import Collection, Iterable
from dataclasses import astuple

from duckdb import DuckDBPyConnection

from nexus_assets.api.keys import among
from nexus_assets.api.links import cluster_keys
from nexus_assets.compiler.config_tables import config_constants, config_models
from nexus_assets.compiler.graph import RUN_TABLES
from nexus_assets.compiler.model import Model
from nexus_assets.compiler.rendering import Renderer
from nexus_assets.compiler.sql_files import packaged_models
from nexus_assets.config.project import Project
from nexus_assets.engines.access import open_results
from nexus_assets.identity.guards import apply_guards
from nexus_assets.identity.macros import install_macros
from nexus_assets.identity.overrides import COLUMNS, Override
from nexus_assets.quoting import literals

_SCHEMAS = ("work", "scratch", "scope")


def regroup(project: Project, keys: Collection[int], overrides: Iterable[Override]) -> list[set[int]]:
    """The groups that would hold these identifiers."""
    settings = project.settings
    models = [*packaged_models(), *config_models(settings, None), *map(Model, RUN_TABLES)]
    renderer = Renderer({model.name: model for model in models}, config_constants(settings, None))
    with open_results(project) as trial:
        around = cluster_keys(trial, keys)
        given = {
            "scope.regrouped": f"from {among(around)} as regrouped (identifier_key)",
            "work.override_links": _override_links(overrides),
            "scratch.components": "select identifier_key, 0::bigint as component_key from scope.regrouped",
            "scratch.guarded_components": "select 0::bigint as component_key",
        }
        install_macros(trial, settings.phone_region)
        trial.execute("attach ':memory:' as trial;" + "".join(f"create schema trial.{name};" for name in _SCHEMAS))
        # A table that the trial has hides the warehouse's table of that name.
        trial.execute(f"set search_path = '{','.join(f'trial.{name}' for name in _SCHEMAS)},nexus.work,nexus.main'")
        for name, select in given.items():
            trial.execute(f"create table trial.{name} as {select}")
        links = trial.sql(_prepared(trial, renderer, "scratch.link_decisions", set(given))).to_arrow_table()
        separations = trial.execute("select a_key, b_key from work.override_links where action = 'separate'").fetchall()
        matches = trial.execute("""
            select a_key, b_key from work.scored_pairs
            where is_match and a_key in (from scope.regrouped) and b_key in (from scope.regrouped)
            order by score desc, a_key, b_key
        """).fetchall()

    groups = {key: {key} for key in (*keys, *around)}
    for verdict in apply_guards(links).to_pylist():
        if verdict["rule"] is None:
            _join(groups, verdict["anchor_key"], verdict["identifier_key"])
    for a_key, b_key in matches:
        joined = groups[a_key] | groups[b_key]
        if not any(joined.issuperset(ends) for ends in separations):
            _join(groups, a_key, b_key)
    return list({id(groups[key]): groups[key] for key in keys}.values())


def _join(groups: dict[int, set[int]], one: int, other: int) -> None:
    small, large = sorted((groups[one], groups[other]), key=len)
    if small is not large:
        large |= small
        groups.update(dict.fromkeys(small, large))


def _prepared(trial: DuckDBPyConnection, renderer: Renderer, name: str, built: set[str]) -> str:
    """A model's SELECT, once the scratch tables that it reads have been built."""
    rendered = renderer.select(renderer.graph[name])
    for read in sorted(rendered.reads):
        if read.startswith("scratch.") and read not in built:
            trial.execute(f"create table trial.{read} as {_prepared(trial, renderer, read, built)}")
            built.add(read)
    return rendered.sql


def _override_links(overrides: Iterable[Override]) -> str:
    return f"""
        with members as materialized (from work.identifiers where identifier_key in (from scope.regrouped))
        select action, a.identifier_key as a_key, b.identifier_key as b_key
        from (values {", ".join(f"({literals(astuple(each))})" for each in overrides)}) as lines ({", ".join(COLUMNS)})
        inner join members as a on (lines.entity_type, identifier_type_a, identifier_value_a)
            = (a.entity_type, a.identifier_type, a.identifier_value)
        inner join members as b on (lines.entity_type, identifier_type_b, identifier_value_b)
            = (b.entity_type, b.identifier_type, b.identifier_value)
    """
