"""Group a dbt project's models and tests into as few calls as the graph allows: a call costs seconds."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from nexus_assets.compiler.dbt.files import DbtFiles
from nexus_assets.compiler.dbt.nodes import Node
from nexus_assets.compiler.model import READ_STEP, Model
from nexus_assets.compiler.ordering import in_order, inputs_of, upstream
from nexus_assets.compiler.user_models.freshness import Needs
from nexus_assets.config.databases import Location
from nexus_assets.config.project import Project
from nexus_assets.errors import NexusError, suggestion
from nexus_assets.fingerprints import fingerprint
from nexus_assets.sources.places import is_on_disk
from nexus_assets.sources.places.disk import find_files

TEST_RESULTS = "work.dbt_tests"


@dataclass(frozen=True)
class DbtCall(Model):
    """One call of dbt. Its table holds the results of the tests."""

    members: tuple[Node, ...] = ()
    always: frozenset[str] = frozenset()
    """The members to build even if their definitions are unchanged."""


@dataclass(frozen=True)
class DbtCleanup(Model):
    """dbt's copies of the source files would bring back whoever was erased, so they last for the run alone."""

    copies: tuple[str, ...] = ()


def dbt_models(nodes: Collection[Node]) -> list[Model]:
    """A model for each table that dbt builds. `with_stages` adds what builds them."""
    return [
        Model(
            name=node.name,
            sql=node.code,
            kind="dbt",
            about=node.about or f"The project's own dbt {node.kind}, from {node.file}.",
            layer="dbt",
            file=node.file,
            inputs=node.needs.tables,
            partitioned_by=None,
        )
        for node in nodes
        if not node.is_test
    ]


def with_stages(
    project: Project, files: DbtFiles, nodes: Collection[Node], graph: dict[str, Model]
) -> dict[str, Model]:
    """The graph with a `work.dbt_stage_<n>` for each call, which that call's models wait for."""
    by_name = {node.name: node for node in nodes}
    tests = {node.name: Model(node.name, inputs=node.needs.tables) for node in nodes if node.is_test}
    everything = graph | tests
    order = in_order({name: inputs_of(name, everything) for name in upstream(by_name, everything)}, everything)
    # These read nothing that Nexus builds, so they can go before it starts.
    unresolved: set[str] = set()
    for name in order:
        if name in by_name and by_name[name].needs.tables <= unresolved:
            unresolved.add(name)
    raw = _source_models(project, by_name, unresolved)
    versions = _versions(project, [by_name[name] for name in order if name in by_name], raw, graph)

    is_erasing = project.suppressions.exists()
    first = unresolved if is_erasing or unresolved == by_name.keys() else upstream(raw, graph)
    first |= {name for name in tests if by_name[name].needs.tables and by_name[name].needs.tables <= first}
    graph = graph | {READ_STEP: replace(graph[READ_STEP], inputs=frozenset(raw))}
    stages = []
    for number, members in sorted(_stage_members(order, everything, by_name, first).items()):
        names = {node.name for node in members}
        always = {node.name for node in members if node.is_test or is_erasing or node.name not in unresolved}
        reads = {table for node in members for table in node.needs.tables} - names
        stage = DbtCall(
            name=f"work.dbt_stage_{number}",
            kind="dbt_call",
            about="One call of dbt, and the results of its tests.",
            file=files.place,
            inputs=frozenset(reads | ({"work.this_run"} if is_erasing else set())),
            version=fingerprint(is_erasing, {name: versions[name] for name in sorted(names)}),
            members=tuple(members),
            always=frozenset(always),
        )
        stages.append(stage.name)
        graph[stage.name] = stage
        for name in names - tests.keys():
            model = graph[name]
            version = fingerprint(model.version, versions[name], is_erasing)
            graph[name] = replace(model, inputs=model.inputs | {stage.name}, version=version)

    extras = _result_views(stages) if stages else []
    if is_erasing:
        copies = sorted(name for name in unresolved if by_name[name].kind in ("model", "seed"))
        waits_for = frozenset({"work.this_run", *copies})
        extras.append(DbtCleanup("work.dbt_emptied", kind="dbt_cleanup", inputs=waits_for, copies=tuple(copies)))
    return graph | {model.name: model for model in extras}


def _source_models(
    project: Project, nodes: Mapping[str, Node], unresolved: Collection[str]
) -> dict[str, set[Location]]:
    """The models that are sources' tables, each with the `raw` globs that tell when it is stale."""
    raw: dict[str, set[Location]] = defaultdict(set)
    for source in project.settings.sources:
        for name in (table.dbt for table in source.tables.values() if table.dbt):
            if name not in nodes:
                hint = suggestion(name.lower(), [each for each, node in nodes.items() if not node.is_test])
                raise NexusError(f"source {source.name} needs a dbt model named {name!r}.{hint}", place="nexus.yaml")
            if name not in unresolved:
                raise NexusError(
                    f"is a table of the source {source.name}, so neither it nor the models "
                    "before it can read a table that Nexus builds.",
                    place=nodes[name].file,
                )
            raw[name].update(*source.raw_locations.values())
    return dict(raw)


def _versions(
    project: Project, nodes: Collection[Node], raw: Mapping[str, set[Location]], graph: Mapping[str, Model]
) -> dict[str, str]:
    """Each node's version takes in its parents', so the source tables below a changed model are read again."""
    vouched: dict[str, list[str]] = defaultdict(list)
    for name, locations in raw.items():
        # Loading the graph must not call on a server, so a model over a database or a store runs in every build.
        is_opaque = not (locations and all(map(is_on_disk, locations)))
        matched = (path for each in locations if is_on_disk(each) for path in find_files(project.root, str(each)))
        state = Needs(files=frozenset(matched), is_opaque=is_opaque).version(project.root)
        for each in upstream([name], graph):
            vouched[each].append(state)
    versions: dict[str, str] = {}
    for node in nodes:
        needs = replace(node.needs, is_opaque=False) if node.name in vouched else node.needs
        parents = [versions.get(table) for table in sorted(needs.tables)]
        versions[node.name] = fingerprint(node.definition, needs.version(project.root), vouched.get(node.name), parents)
    return versions


def _stage_members(
    order: Collection[str], graph: Mapping[str, Model], nodes: Mapping[str, Node], first: Collection[str]
) -> dict[int, list[Node]]:
    """A node goes in the first call that comes after every Nexus table that it reads."""
    ready_for: dict[str, int] = {}
    stages: dict[int, list[Node]] = defaultdict(list)
    for name in order:
        parents = [ready_for[each] + (each in nodes and name not in nodes) for each in inputs_of(name, graph)]
        ready_for[name] = 0 if name in first else max([1, *parents])
        if name in nodes:
            stages[ready_for[name]].append(nodes[name])
    return stages


def _result_views(stages: Collection[str]) -> list[Model]:
    results = " union all ".join(f"select unique_id, status, failures from {stage}" for stage in stages)
    warnings = f"select split_part(unique_id, '.', 3) as test from {TEST_RESULTS} where status = 'warn'"
    return [
        Model(TEST_RESULTS, results, is_view=True, inputs=frozenset(stages)),
        Model("work.dbt_warnings", warnings, is_view=True, inputs=frozenset([TEST_RESULTS]), warn_by="test"),
    ]
