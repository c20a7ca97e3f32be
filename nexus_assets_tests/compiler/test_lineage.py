import networkx as nx

from nexus_assets.compiler.lineage import lineage
from nexus_assets.compiler.model import Model
from nexus_assets.config.project import load_project
from nexus_assets.runtime.loading import load_graph


def graph_of(*models):
    return {each.name: each for each in models}


def model(name, *inputs, **fields):
    return Model(name, "select 1", inputs=frozenset(inputs), **fields)


def parents(*models):
    return {name: asset.parents for name, asset in lineage(graph_of(*models), ["person"]).items()}


def test_the_packaged_graph_reads_layer_by_layer(project):
    assets = lineage(load_graph(load_project()), ["person", "group"])
    graph = nx.DiGraph((parent, name) for name, asset in assets.items() for parent in asset.parents)
    spine = ["source_entity_identifiers", "entity_identifiers", "entity_identifiers_edges"]

    assert nx.is_path(graph, [*spine, "resolved_group_identifiers", "resolved_entity_identifiers"])
    assert nx.has_path(graph, "resolved_entity_traits", "entities")
    assert nx.has_path(graph, "resolved_relationship_declarations", "relationships")
    assert set(nx.transitive_reduction(graph).edges) == set(graph.edges)
    assert all(list(assets).index(parent) < list(assets).index(child) for parent, child in graph.edges)


def test_a_step_of_no_asset_is_looked_through():
    assert parents(model("a"), model("work.step", "a"), model("b", "work.step")) == {"a": (), "b": ("a",)}


def test_steps_that_read_each_others_assets_make_no_loop():
    steps = model("work.late", "b", asset="a"), model("work.early", asset="a")
    assert parents(*steps, model("a"), model("b", "a", "work.early")) == {"a": (), "b": ("a",)}


def test_a_changed_step_changes_its_assets_version():
    def version(sql):
        return lineage(graph_of(Model("work.step", sql, asset="a"), model("a", "work.step")), ["person"])["a"].version

    assert version("select 1") == version("select 1") != version("select 2")
