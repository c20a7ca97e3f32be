"""Compare a project with its last run, and plan the next."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import astuple, replace
from datetime import UTC, datetime
from itertools import count, pairwise

from nexus_assets.compiler.config_tables import constant_model
from nexus_assets.compiler.graph import RUN_TABLES
from nexus_assets.compiler.model import Graph, Model
from nexus_assets.compiler.plan import LastRun, Pinned, Plan
from nexus_assets.compiler.steps import with_steps
from nexus_assets.compiler.user_models.sql_models import source_sql_needs
from nexus_assets.compiler.versions import code_version, reading_version, rules_version
from nexus_assets.config.project import Project
from nexus_assets.fingerprints import fingerprint
from nexus_assets.identity.overrides import read_overrides
from nexus_assets.quoting import Scalar
from nexus_assets.sources.feeds import Input, list_inputs
from nexus_assets.sources.file_order import as_time, is_day_first, path_order

# Past both of these, finding out what the changed files touch costs more than working everything out again.
_FULL_BUILD_BYTES = 20_000_000
_FULL_BUILD_SHARE = 0.2


def compile_plan(
    project: Project,
    graph: Graph,
    last: LastRun,
    *,
    entity_types: Collection[str] | None = None,
    full_refresh: bool = False,
    needs_repair: bool = False,
    pinned: Pinned | None = None,
) -> Plan:
    """Looks at the config and at inputs' versions, and reads no input's rows."""
    now, reading = datetime.now(UTC).replace(tzinfo=None), reading_version(project)
    overrides = [astuple(each) for each in (pinned.overrides if pinned else read_overrides(project))]
    fingerprints = {name: model.fingerprint for name, model in graph.items() if model.is_stored} | {
        "#code": code_version(),
        "#rules": fingerprint(rules_version(project), reading),
        "#overrides": fingerprint(overrides),
    }
    inputs = pinned.inputs if pinned else _keyed_inputs(project, graph, last, fingerprint(code_version(), reading))
    # A new file can show that the dates in its feed's names are day first, which reorders files that have not changed.
    fingerprints["#rules"] += "".join(sorted({each.feed.name for each in inputs.values() if is_day_first([each.path])}))
    differing = {name for name, _ in fingerprints.items() ^ last.fingerprints.items()}
    is_erasing = "work.suppressions" in differing
    # A pinned run screens the stored rows for a new erasure. Any other has to read them all again.
    reads_all = full_refresh or (is_erasing and not pinned)
    known = dict(last.inputs.values())
    stale = {
        key: each
        for key, each in inputs.items()
        if not pinned and (reads_all or each.fingerprint is None or each.fingerprint != known.get(key))
    }
    removed = frozenset(known.keys() - inputs.keys())
    is_new_code = last.run_id > 0 and ("#code" in differing or last.has_old_format)
    # New code may store tables in a new shape, and an erasure may touch any type, so neither can leave one out.
    takes_all = entity_types is None or is_new_code or (is_erasing and last.run_id > 0)
    left_out = frozenset() if takes_all else frozenset(project.settings.entity_types) - set(entity_types or ())
    stale_bytes, all_bytes = (sum(each.size for each in group.values()) for group in (stale, inputs))
    is_mostly_new = stale_bytes > max(_FULL_BUILD_BYTES, all_bytes * _FULL_BUILD_SHARE)
    causes = {
        "a full refresh was asked for": full_refresh,
        "Nexus was upgraded": is_new_code,
        "the erasure list changed": is_erasing,
        "the rules changed": "#rules" in differing and not is_new_code,
        "inputs changed": stale or removed,
        "overrides.csv changed": "#overrides" in differing and not last.has_old_format,
        "changes were waiting": last.waiting_types - left_out,
        "time has changed a score or a state": last.stale_at is not None and last.stale_at <= now,
        # The results of another engine look damaged to this one, and the engine is among the rules.
        "the results needed repair": needs_repair and not last.has_old_format and "#rules" not in differing,
    }
    reasons = [cause for cause, applies in causes.items() if applies] or ["models changed"] * bool(differing)
    plan = Plan(
        project=project,
        last=last,
        started_at=now,
        graph=graph,
        fingerprints=fingerprints,
        inputs=inputs,
        stale_inputs=stale,
        removed_inputs=removed,
        left_out_types=left_out,
        reasons=tuple(reasons) if last.run_id else ("it is the first build",),
        is_full=reads_all or is_new_code or "#rules" in differing or is_mostly_new,
        is_erasing=is_erasing,
        is_pinned=pinned is not None,
    )
    if not plan.reasons:
        return plan
    run_tables = _run_tables(plan, pinned.input_rows if pinned else _input_rows(plan), overrides)
    return with_steps(replace(plan, graph={**graph, **run_tables}))


def _keyed_inputs(project: Project, graph: Graph, last: LastRun, reader_version: str) -> dict[int, Input]:
    """By `input_key`. Each fingerprint also covers the code, settings, dbt model and files that shape its rows."""
    new_keys = count(max((key for key, _ in last.inputs.values()), default=0) + 1)
    inputs = {}
    for each in list_inputs(project):
        known = last.inputs.get((each.feed.name, each.path))
        model = graph.get(each.path)
        outside = each.feed.sql and source_sql_needs(project.root, each.feed.sql).version(project.root)
        extended = each.fingerprint and fingerprint(
            each.fingerprint, reader_version, model and model.fingerprint, outside
        )
        inputs[known[0] if known else next(new_keys)] = replace(each, fingerprint=extended)
    return inputs


def _run_tables(
    plan: Plan, inputs: Iterable[tuple[Scalar, ...]], overrides: Iterable[tuple[str, ...]]
) -> dict[str, Model]:
    rows: Mapping[str, Iterable[tuple[Scalar, ...]]] = {
        "work.inputs": inputs,
        "work.this_run": [(plan.last.run_id + 1, plan.started_at)],
        "work.overrides": overrides,
        "work.fingerprints": plan.fingerprints.items(),
    }
    return {name: constant_model(name, columns, rows[name]) for name, columns in RUN_TABLES.items()}


def _input_rows(plan: Plan) -> list[tuple[Scalar, ...]]:
    """On a tie between values the input with the higher precedence wins: the earlier source, then the later file."""
    positions = {source.name: position for position, source in enumerate(plan.project.settings.sources)}
    ranked = sorted(
        plan.inputs.items(),
        key=lambda item: (
            -positions[item[1].feed.source.name],
            item[1].snapshot_at or datetime.max,
            item[1].named_date,
            path_order(item[1].path),
        ),
    )
    snapshots = sorted({(each.feed.name, each.snapshot_at) for each in plan.inputs.values() if each.snapshot_at})
    following = {one: other[1] for one, other in pairwise(snapshots) if one[0] == other[0]}
    return [
        (
            *(key, each.feed.source.name, each.feed.name, each.path, each.fingerprint, precedence),
            *(each.snapshot_at, each.snapshot_at and following.get((each.feed.name, each.snapshot_at))),
            as_time(each.named_date),
        )
        for precedence, (key, each) in enumerate(ranked)
    ]
