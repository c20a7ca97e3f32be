import networkx as nx

from nexus_assets.compiler.lineage import lineage
from nexus_assets.compiler.model import Model
from nexus_assets.config.project import load_project
from nexus_assets.config.settings import Settings
from nexus_assets.packaged import packaged
from nexus_assets.runtime.loading import load_graph


def model(name, *inputs, sql="select 1", **fields):
    return Model(name, sql, inputs=frozenset(inputs), **fields)


def assets_of(*models):
    return lineage({each.name: each for each in models}, Settings())


def parents(*models):
    return {name: asset.parents for name, asset in assets_of(*models).items()}


def test_the_demo_reads_layer_by_layer_from_each_source():
    demo = load_project(packaged("data"))
    assets = lineage(load_graph(demo), demo.settings)
    graph = nx.DiGraph((parent, name) for name, asset in assets.items() for parent in asset.parents)
    spine = ["sources.jira", "source_entity_identifiers", "entity_identifiers", "entity_identifiers_edges"]

    assert nx.is_path(graph, [*spine, "resolved_group_identifiers", "resolved_entity_identifiers", "entities"])
    assert set(assets["entities"].parents) >= {"computed_traits", "resolved_entity_traits"}
    assert assets["best_email"].parents == ("entity_identifiers", "resolved_entity_identifiers")
    assert assets["touchpoints"].parents == ("sources.seminars", "sources.site")
    assert nx.ancestors(graph, "best_email") >= {f"sources.{source.name}" for source in demo.settings.sources}
    assert all(list(assets).index(parent) < list(assets).index(child) for parent, child in graph.edges)


def test_an_asset_shows_the_sql_that_a_full_build_runs(project):
    shown = lineage(load_graph(load_project()), Settings())["entities"].model.sql
    assert "in_scope" not in shown
    assert "regexp_matches(identifier_value, '^$')" in shown


def test_a_step_of_no_asset_is_looked_through():
    assert parents(model("a"), model("work.step", "a"), model("b", "work.step")) == {"a": (), "b": ("a",)}


def test_steps_that_read_each_others_assets_make_no_loop():
    steps = model("work.late", "b", asset="a"), model("work.early", "c", asset="a")
    found = parents(*steps, model("a", "work.late"), model("b", "work.early"), model("c"))
    assert found == {"a": ("b", "c"), "b": ("c",), "c": ()}


def test_a_changed_step_changes_its_assets_version():
    def version(sql):
        return assets_of(model("work.step", sql=sql, asset="a"), model("a", "work.step"))["a"].version

    assert version("select 1") == version("select 1") != version("select 2")
