"""All the models of a project, and how they depend on each other."""

from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from graphlib import TopologicalSorter

from nexus_assets.config.project import Project
from nexus_assets.pipeline.catalog import with_catalog
from nexus_assets.pipeline.model import Model
from nexus_assets.pipeline.rule_tables import rule_models
from nexus_assets.pipeline.sql_files import packaged_models
from nexus_assets.pipeline.suppression import with_suppression
from nexus_assets.pipeline.templates import inline_scoped, tables_named, widen
from nexus_assets.pipeline.trait_columns import trait_variables
from nexus_assets.pipeline.user_models import with_user_models

Graph = Mapping[str, Model]


def load_graph(project: Project) -> Graph:
    """The packaged models, the config's rule tables and the project's own models, by name."""
    entity_types = list(project.settings.entity_types)
    models = [each for model in packaged_models() for each in _for_each_type(model, entity_types)]
    graph = _with_scopes_handed_on({model.name: model for model in (*models, *rule_models(project.settings))})

    per_type = [f"resolved_{name}_identifiers" for name in entity_types]
    union = " union all ".join(f"select * from {name}" for name in per_type)
    resolved = graph["resolved_entity_identifiers"]
    graph[resolved.name] = replace(resolved, sql=resolved.sql.replace("$resolved_types", union))
    graph["entities"] = replace(graph["entities"], variables=partial(trait_variables, graph["entities"]))
    for name in [name for name, model in graph.items() if model.is_public]:
        alias = f"nexus_{name}"
        graph[alias] = Model(alias, f"select * from {name}", is_view=True, inputs=frozenset([name]), asset=name)
    return with_catalog(project, with_suppression(project, with_user_models(project, graph)))


def reads(model: Model, unlimited: Container[str] = ()) -> frozenset[str]:
    """The names that a model reads. Those that are no model's, such as its own steps, may be among them."""
    if not model.is_template:
        return model.inputs
    return tables_named(widen(f"{model.sql}\n{model.replaces}", unlimited)) | model.inputs


def model_behind(name: str, graph: Graph) -> str | None:
    """The model that `changes.x` or `previous.x` is of."""
    table = name.partition(".")[2]
    return next((each for each in (f"work.{table}", table) if each in graph), None)


def inputs(model: Model, graph: Graph, unlimited: Container[str] = ()) -> set[str]:
    """The models that must be built before this one."""
    names = {(name.startswith("changes.") and model_behind(name, graph)) or name for name in reads(model, unlimited)}
    if any(name.startswith("incoming.") for name in names):
        names |= {name for name, each in graph.items() if each.is_source}
    return {name for name in names if name in graph and name != model.name}


def build_order(graph: Graph, unlimited: Container[str]) -> list[Model]:
    """Every stored model and the scratch tables that they need, each as late as its readers allow."""
    needs: dict[str, set[str]] = {}
    waiting = [name for name, model in graph.items() if model.is_stored]
    while waiting:
        if (name := waiting.pop()) not in needs:
            needs[name] = inputs(graph[name], graph, unlimited)
            waiting += needs[name]
    for name in list(needs):
        needs[name].update(graph[name].referenced_tables)
        for read in reads(graph[name], unlimited):
            if read.startswith("previous.") and (writer := model_behind(read, graph)):
                needs[writer].add(name)
    layered = list(TopologicalSorter({name: sorted(needs[name]) for name in sorted(needs)}).static_order())
    order: dict[str, None] = {}
    for name in layered:
        if graph[name].is_stored:
            order.update(dict.fromkeys(_after_its_needs(name, needs, order)))
    return [graph[name] for name in order]


def _with_scopes_handed_on(graph: dict[str, Model]) -> dict[str, Model]:
    """A stored view cannot test a scope. It loses its tests, and the tables that read it get its SQL in place."""
    views = {name: model.sql for name, model in graph.items() if model.is_view}
    scopes = {name for name in graph if name.startswith("scope.")}
    return {
        name: replace(model, sql=widen(model.sql, scopes) if model.is_view else inline_scoped(model.sql, views))
        if model.is_template
        else model
        for name, model in graph.items()
    }


def _after_its_needs(name: str, needs: Mapping[str, Iterable[str]], done: dict[str, None]) -> Iterator[str]:
    if name not in done:
        for need in sorted(needs[name]):
            done.update(dict.fromkeys(_after_its_needs(need, needs, done)))
        yield name


def _for_each_type(model: Model, entity_types: list[str]) -> list[Model]:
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
