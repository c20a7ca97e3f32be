"""Plan a run that goes by the published settings and inputs, so that a decision or an erasure passes a held change."""

from collections.abc import Collection, Mapping
from dataclasses import astuple, replace
from typing import Any

from duckdb import DuckDBPyConnection

from nexus_assets.compiler.plan import LastRun, Pinned, Plan
from nexus_assets.compiler.planning import compile_plan
from nexus_assets.config.databases import DatabaseRows
from nexus_assets.config.project import Project
from nexus_assets.config.settings import Settings
from nexus_assets.config.sources import Source
from nexus_assets.identity.overrides import COLUMNS, Override, listed_test, read_overrides
from nexus_assets.runtime.baseline import Baseline
from nexus_assets.runtime.loading import load_graph
from nexus_assets.sources.feeds import Input, list_feeds

# How to run, and which of the project's models there are. None of these can cause a hold.
_AS_THEY_ARE_NOW = {"engine", "memory_limit", "threads", "dbt", "states", "computed_traits"}


def pinned_plan(
    project: Project, db: DuckDBPyConnection, last: LastRun, baseline: Baseline, decisions: Collection[Override]
) -> Plan:
    """It reads no input. Of the changes to `overrides.csv`, it takes only those about these decisions' pairs."""
    current = project.settings.model_dump(include=_AS_THEY_ARE_NOW, exclude_unset=True)
    published = {name: value for name, value in baseline.settings.items() if name not in _AS_THEY_ARE_NOW}
    # The published sources may name a database that the config has since lost. None is connected to.
    current["databases"] = dict.fromkeys(_database_names(published), "") | project.settings.databases
    pinned_project = replace(project, settings=Settings.model_validate(published | current))
    feeds = {feed.name: feed for feed in list_feeds(pinned_project.settings)}
    stored = db.execute("select input_key, feed, path, fingerprint, snapshot_at from work.inputs").fetchall()
    pinned = Pinned(
        inputs={key: Input(feeds[feed], *others) for key, feed, *others in stored},
        input_rows=db.execute("select * from work.inputs").fetchall(),
        overrides=_overrides(project, db, decisions),
    )
    return compile_plan(pinned_project, load_graph(pinned_project), last, pinned=pinned)


def _database_names(settings: Mapping[str, Any]) -> set[str]:
    sources = map(Source.model_validate, settings.get("sources", ()))
    return {each.database for source in sources for each in source.locations if isinstance(each, DatabaseRows)}


def _overrides(project: Project, db: DuckDBPyConnection, decisions: Collection[Override]) -> list[Override]:
    """In the order of the file, so that the next run finds nothing to do if nothing else in it has changed."""
    is_erased, is_released = listed_test(project, "identifier"), listed_test(project, "released")
    stored = [Override(*row) for row in db.execute(f"select {', '.join(COLUMNS)} from work.overrides").fetchall()]
    # An erasure may have edited a note, or removed a merge of two identifiers that others go on using.
    applied = {replace(each, note=""): each for each in stored if not any(map(is_erased, each.ends))}
    pairs = {each.pair for each in (*decisions, *(each for each in applied if all(map(is_released, each.ends))))}
    written = [
        each for each in read_overrides(project) if applied.pop(replace(each, note=""), None) or each.pair in pairs
    ]
    return written + sorted((each for each in applied.values() if each.pair not in pairs), key=astuple)
