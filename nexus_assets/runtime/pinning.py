"""Plan a run that goes by the published settings and inputs, so that a decision can pass a change that is held."""

from collections.abc import Collection
from dataclasses import astuple, replace

from duckdb import DuckDBPyConnection

from nexus_assets.compiler.plan import LastRun, Pinned, Plan
from nexus_assets.compiler.planning import compile_plan
from nexus_assets.config.project import Project
from nexus_assets.config.settings import Settings
from nexus_assets.identity.overrides import COLUMNS, Override, read_overrides
from nexus_assets.runtime.baseline import Baseline
from nexus_assets.runtime.loading import load_graph
from nexus_assets.sources.feeds import Input, list_feeds

# How to run, and which of the project's models there are. None of these can cause a hold.
_AS_THEY_ARE_NOW = {"engine", "memory_limit", "threads", "databases", "dbt", "states", "computed_traits"}


def pinned_plan(
    project: Project, db: DuckDBPyConnection, last: LastRun, baseline: Baseline, decisions: Collection[Override]
) -> Plan:
    """It reads no input. Of `overrides.csv` it takes in only what that says about the pairs of these decisions."""
    current = project.settings.model_dump(include=_AS_THEY_ARE_NOW, exclude_unset=True)
    published = {name: value for name, value in baseline.settings.items() if name not in _AS_THEY_ARE_NOW}
    pinned_project = replace(project, settings=Settings.model_validate(published | current))
    feeds = {feed.name: feed for feed in list_feeds(pinned_project.settings)}
    stored = db.execute("select input_key, feed, path, fingerprint, snapshot_at from work.inputs").fetchall()
    pinned = Pinned(
        inputs={key: Input(feeds[feed], *others) for key, feed, *others in stored},
        input_rows=db.execute("select * from work.inputs").fetchall(),
        overrides=_overrides(project, db, decisions),
    )
    return compile_plan(pinned_project, load_graph(pinned_project), last, pinned=pinned)


def _overrides(project: Project, db: DuckDBPyConnection, decisions: Collection[Override]) -> list[Override]:
    """In the order of the file, so that the next run finds nothing to do if nothing else in it has changed."""
    pairs = {each.pair for each in decisions}
    applied = {Override(*row) for row in db.execute(f"select {', '.join(COLUMNS)} from work.overrides").fetchall()}
    written = [each for each in read_overrides(project) if each in applied or each.pair in pairs]
    return written + sorted((each for each in applied - set(written) if each.pair not in pairs), key=astuple)
