"""Compare a project with its last run, and work out what this one has to do."""

from collections.abc import Collection, Mapping
from dataclasses import astuple, dataclass, replace
from datetime import UTC, datetime
from functools import cache, cached_property
from itertools import count, pairwise
from pathlib import Path

from nexus_assets.config.project import Project
from nexus_assets.engines.formats import FORMAT_VERSION
from nexus_assets.fingerprints import fingerprint
from nexus_assets.identity.overrides import COLUMNS, read_overrides
from nexus_assets.identity.rules import identifier_rules
from nexus_assets.packaged import packaged
from nexus_assets.pipeline.graph import Graph, load_graph
from nexus_assets.pipeline.manifest import Manifest
from nexus_assets.pipeline.model import Model
from nexus_assets.pipeline.rule_tables import constant_model, rule_models, rule_variables, text_list
from nexus_assets.quoting import literal
from nexus_assets.sources.feeds import Input, list_inputs, path_order

# Past both of these, finding out what the changed files touch costs more than working everything out again.
_FULL_BUILD_BYTES = 20_000_000
_FULL_BUILD_SHARE = 0.2


@dataclass(frozen=True)
class Run:
    """One build, planned."""

    project: Project
    last: Manifest
    started_at: datetime
    graph: Graph
    fingerprints: Mapping[str, str]
    inputs: Mapping[int, Input]
    """Every input, by its `input_key`."""
    stale_inputs: Mapping[int, Input]
    """The inputs to read."""
    removed_inputs: frozenset[int]
    left_out_types: frozenset[str]
    is_full: bool
    """Everything is worked out again from the stored rows, not just what changed files touch."""

    @property
    def has_work(self) -> bool:
        return bool(
            self.is_full
            or self.stale_inputs
            or self.removed_inputs
            or self.fingerprints != self.last.fingerprints
            or self.last.pending_types - self.left_out_types
            or (self.last.stale_at is not None and self.last.stale_at <= self.started_at)
        )

    @property
    def has_unread_inputs(self) -> bool:
        return len(self.stale_inputs) < len(self.inputs)

    @cached_property
    def unlimited_scopes(self) -> frozenset[str]:
        """The scopes that hold everything, and so are neither built nor tested against."""
        scopes = {name for name in self.graph if name.startswith("scope.")} if self.is_full else set()
        if self.left_out_types:
            scopes -= {"scope.identifiers", "scope.affected"}
        if self.has_unread_inputs:
            scopes.discard("scope.inputs")
        return frozenset(scopes)

    @cached_property
    def variables(self) -> dict[str, str]:
        return rule_variables(self.project.settings) | {
            "left_out_types": text_list(self.left_out_types),
            "has_unread_inputs": literal(self.has_unread_inputs),
            "last_started_at": literal(self.last.started_at),
        }


def plan_run(project: Project, last: Manifest, entity_types: Collection[str] | None, full_refresh: bool) -> Run:
    """Looks at the config and at files' sizes and times, and opens no source file."""
    graph = load_graph(project)
    fingerprints = {name: model.fingerprint for name, model in graph.items() if model.is_stored} | {
        "#code": _code(),
        "#rules": _rules(project),
        "#overrides": fingerprint(_contents(project.overrides)),
    }
    inputs = _keyed_inputs(project, graph, last, fingerprint(fingerprints["#code"], _reading_rules(project)))
    known = dict(last.inputs.values())
    stale = {
        key: each
        for key, each in inputs.items()
        if full_refresh or each.fingerprint is None or each.fingerprint != known.get(key)
    }
    is_new_code = fingerprints["#code"] != last.fingerprints.get("#code") or last.version != FORMAT_VERSION
    is_erasing = fingerprints.get("work.suppressions") != last.fingerprints.get("work.suppressions")
    # New code may store tables in a new shape, and an erasure may touch any type, so neither can leave one out.
    takes_all = entity_types is None or ((is_new_code or is_erasing) and last.run_id > 0)
    has_new_rules = fingerprints["#rules"] != last.fingerprints.get("#rules")
    stale_bytes, all_bytes = (sum(each.size for each in group.values()) for group in (stale, inputs))
    is_mostly_new = stale_bytes > max(_FULL_BUILD_BYTES, all_bytes * _FULL_BUILD_SHARE)
    return Run(
        project=project,
        last=last,
        started_at=datetime.now(UTC).replace(tzinfo=None),
        graph=graph,
        fingerprints=fingerprints,
        inputs=inputs,
        stale_inputs=stale,
        removed_inputs=frozenset(known.keys() - inputs.keys()),
        left_out_types=frozenset() if takes_all else frozenset(project.settings.entity_types) - set(entity_types or ()),
        is_full=full_refresh or is_new_code or has_new_rules or is_mostly_new,
    )


def run_models(run: Run) -> list[Model]:
    """The tables that tell the models about this run."""
    positions = {source.name: position for position, source in enumerate(run.project.settings.sources)}
    ranked = sorted(
        run.inputs.items(),
        key=lambda item: (
            -positions[item[1].feed.source.name],
            item[1].snapshot_at or datetime.max,
            path_order(item[1].path),
        ),
    )
    snapshots = sorted({(each.feed.name, each.snapshot_at) for each in run.inputs.values() if each.snapshot_at})
    following = {one: other[1] for one, other in pairwise(snapshots) if one[0] == other[0]}
    inputs = constant_model(
        "work.inputs",
        "input_key integer, source_name, feed, path, fingerprint, precedence integer, "
        "snapshot_at timestamp, next_snapshot_at timestamp",
        [
            (
                *(key, each.feed.source.name, each.feed.name, each.path, each.fingerprint, precedence),
                *(each.snapshot_at, each.snapshot_at and following.get((each.feed.name, each.snapshot_at))),
            )
            for precedence, (key, each) in enumerate(ranked)
        ],
    )
    return [
        inputs,
        constant_model(
            "scope.inputs", "input_key integer", [(key,) for key in (*run.stale_inputs, *run.removed_inputs)]
        ),
        constant_model(
            "work.this_run", "run_id integer, started_at timestamp", [(run.last.run_id + 1, run.started_at)]
        ),
        constant_model("work.overrides", ", ".join(COLUMNS), map(astuple, read_overrides(run.project))),
        constant_model("work.fingerprints", "name, fingerprint", run.fingerprints.items()),
    ]


def _keyed_inputs(project: Project, graph: Graph, last: Manifest, salt: str) -> dict[int, Input]:
    new_keys = count(max((key for key, _ in last.inputs.values()), default=0) + 1)
    inputs = {}
    for each in list_inputs(project):
        known = last.inputs.get((each.feed.name, each.path))
        model = graph.get(each.path)
        salted = each.fingerprint and fingerprint(each.fingerprint, salt, model and model.fingerprint)
        inputs[known[0] if known else next(new_keys)] = replace(each, fingerprint=salted)
    return inputs


def _reading_rules(project: Project) -> object:
    """The settings that shape rows as they are stored, so that changing one means reading every file again."""
    rules = {
        kind: rule.model_dump(exclude={"max_shared", "limit"}, exclude_defaults=True)
        for kind, rule in identifier_rules(project.settings).items()
    }
    chosen = sorted((kind, rule) for kind, rule in rules.items() if rule)
    return (
        sorted(project.settings.entity_types),
        project.settings.phone_region,
        chosen,
        _contents(project.suppressions),
    )


def _rules(project: Project) -> str:
    engine = project.settings.engine
    tables = [model.sql for model in rule_models(project.settings)]
    return fingerprint(tables, rule_variables(project.settings), _reading_rules(project), engine.type, engine.path)


def _contents(file: Path) -> bytes:
    return file.read_bytes() if file.exists() else b""


@cache
def _code() -> str:
    """Everything in Nexus that decides what is stored."""
    package = packaged("sources").parent
    files = [*packaged("sql").rglob("*.sql"), package / "vocabulary.py"]
    files += [file for part in ("sources", "identity", "pipeline") for file in (package / part).rglob("*.py")]
    return fingerprint([file.read_bytes() for file in sorted(files)])
