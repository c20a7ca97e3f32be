"""The settings and inputs that a run went by. The warehouse keeps them, so that the next run can say what differs."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from duckdb import CatalogException, DuckDBPyConnection
from pydantic import TypeAdapter

from nexus_assets.compiler.config_tables import select_rows
from nexus_assets.compiler.plan import Plan
from nexus_assets.engines.protocol import Engine
from nexus_assets.runtime.changes import FileChange

_TABLE = "work.baseline"
# These shape no result, and a database's URL may hold a password.
_NOT_KEPT = {"engine", "memory_limit", "threads", "hold_when", "databases", "destinations", "poll_seconds"}


@dataclass(frozen=True)
class InputState:
    source: str
    feed: str
    path: str
    version: str | None
    """As in `Input`."""
    snapshot_at: datetime | None
    """`datetime.max` for a snapshot with no date, and None for a file that is no snapshot."""
    rows: int


@dataclass(frozen=True)
class Baseline:
    settings: Mapping[str, Any]
    """Those that `nexus.yaml` sets, as JSON."""
    inputs: Mapping[int, InputState]
    """By `input_key`."""


def read_baseline(db: DuckDBPyConnection) -> Baseline | None:
    """None if a Nexus that kept none built these results."""
    with suppress(CatalogException):
        [(text,)] = db.execute(f"select baseline from {_TABLE}").fetchall()
        return TypeAdapter(Baseline).validate_json(text)
    return None


def record_baseline(engine: Engine, baseline: Baseline) -> None:
    text = TypeAdapter(Baseline).dump_json(baseline).decode()
    engine.create_table(_TABLE, select_rows({"baseline": "varchar"}, [(text,)]))


def baselines(engine: Engine, plan: Plan, last: Baseline | None) -> tuple[Baseline, Baseline]:
    """The last run's baseline and the draft's. If an older Nexus kept none, its inputs are taken to be unchanged."""
    if last and plan.is_pinned:
        return last, last
    rows = {key: each.rows for key, each in last.inputs.items() if key not in plan.stale_inputs} if last else {}
    rows |= dict(engine.rows("select input_key, row_count from scratch.row_counts"))
    inputs = {}
    for key, each in plan.inputs.items():
        is_snapshot = each.feed.mapping and each.feed.mapping.snapshot
        taken_at = (each.snapshot_at or datetime.max) if is_snapshot else None
        inputs[key] = InputState(
            each.feed.source.name, each.feed.name, each.path, each.version, taken_at, rows.get(key, 0)
        )
    settings = plan.project.settings.model_dump(mode="json", exclude_unset=True, exclude=_NOT_KEPT)
    known = {key: inputs[key] for key, _ in plan.last.inputs.values() if key in inputs}
    return last or Baseline(settings, known), Baseline(settings, inputs)


def changed_files(before: Baseline, after: Baseline, read: Collection[int]) -> list[FileChange]:
    """Those that lose the most rows come first. A file that was only read again is not among them."""
    old, new = by_path(before), by_path(after)
    unversioned = {after.inputs[key].path for key in read if after.inputs[key].version is None}
    changes = [FileChange(path, "removed", each.rows, 0) for path, each in old.items() if path not in new]
    for path, each in new.items():
        if path not in old:
            changes.append(FileChange(path, "added", 0, each.rows))
        elif each.version != old[path].version or path in unversioned:
            changes.append(FileChange(path, "changed", old[path].rows, each.rows))
    return sorted(changes, key=lambda each: (min(each.rows - each.rows_before, 0), each.path))


def by_path(baseline: Baseline) -> dict[str, InputState]:
    """Where several mappings read one file, the one that takes the most rows stands for it."""
    return {each.path: each for each in sorted(baseline.inputs.values(), key=lambda each: each.rows)}


def changed_settings(before: Baseline, after: Baseline) -> list[str]:
    """Each as its place in `nexus.yaml`, such as `identifiers.phone.strength`."""
    return [place.lstrip(".") for place in _differences("", before.settings, after.settings)]


def _differences(place: str, old: Any, new: Any) -> Iterator[str]:
    if old == new:
        return
    old_parts, new_parts = _parts(place, old), _parts(place, new)
    steps = list({**old_parts, **new_parts})
    # A whole block that comes or goes is named once, by its own name.
    is_whole = (old is None or new is None) and len(steps) > 1
    inner = (each for step in steps for each in _differences(place + step, old_parts.get(step), new_parts.get(step)))
    yield from ([] if is_whole else list(inner)) or [place]


def _parts(place: str, setting: Any) -> dict[str, Any]:
    if isinstance(setting, Mapping):
        return {f".{key}": value for key, value in setting.items()}
    if place == ".sources":
        return {f".{source['name']}": source for source in setting or ()}
    if place.endswith(".mappings"):
        return {f"[{number}]": mapping for number, mapping in enumerate(setting or ())}
    return {}
