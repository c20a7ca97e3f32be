"""Runs that start by themselves: when files change, and once a day."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from time import time

import dagster as dg

from nexus_assets.config.project import Project, load_project
from nexus_assets.engines.publishing import is_being_built
from nexus_assets.errors import NexusError
from nexus_assets.fingerprints import file_state, fingerprint
from nexus_assets.orchestration.assets import ALL_TYPES_TAG
from nexus_assets.orchestration.console import without_values
from nexus_assets.runtime.loading import watched_model_files
from nexus_assets.sources.feeds import watched_files

TICK_SECONDS = 5
LONGEST_WAIT_SECONDS = 300
FIRST_RETRY_SECONDS = 60
LAST_RETRY_SECONDS = 3600
_STARTUP_SECONDS = 120
_REQUEST_TAG = "nexus/request"


@dataclass(frozen=True)
class _Cursor:
    seen: str = ""
    """The state of the files at the last tick."""
    requested: str = ""
    """Their state when the last run was requested."""
    requested_at: float = 0
    changed_at: float | None = None
    """When they were first seen to differ from that."""
    retries: int = 0


def files_sensor(loaded: Project, job_name: str) -> dg.SensorDefinition:
    @dg.sensor(job_name=job_name, minimum_interval_seconds=TICK_SECONDS, default_status=dg.DefaultSensorStatus.RUNNING)
    def changed_files(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Builds when source files, the config, models or overrides have changed and then stayed still."""
        try:
            project = load_project(loaded.root)
        except NexusError as error:
            return dg.SkipReason(without_values(error))
        now, state = time(), _state(project)
        last = _Cursor(**json.loads(context.cursor or "{}"))
        cursor = replace(last, seen=state, changed_at=None if state == last.requested else last.changed_at or now)
        runs = context.instance.get_run_records(dg.RunsFilter(tags={_REQUEST_TAG: str(last.requested_at)}), limit=1)
        reason = _reason_to_wait(project, cursor, state == last.seen, runs[0] if runs else None, now)
        if reason is None:
            cursor = _Cursor(state, state, now, retries=0 if cursor.changed_at else last.retries + 1)
        context.update_cursor(json.dumps(asdict(cursor)))
        if reason:
            return dg.SkipReason(reason)
        return dg.RunRequest(tags={**_all_types(loaded, project), _REQUEST_TAG: str(now)})

    return changed_files


def daily_schedule(loaded: Project, job_name: str) -> dg.ScheduleDefinition:
    @dg.schedule(cron_schedule="0 6 * * *", execution_timezone="UTC", job_name=job_name)
    def daily() -> dg.RunRequest:
        """Builds every morning, for what changes with no file changing: dbt sources, and events that come due."""
        return dg.RunRequest(tags=_all_types(loaded, load_project(loaded.root)))

    return daily


def _reason_to_wait(
    project: Project, cursor: _Cursor, is_still: bool, run: dg.RunRecord | None, now: float
) -> str | None:
    if run and _is_under_way(project, run, now):
        return "A run is under way."
    if cursor.changed_at:
        # A folder that never falls still must be built some time.
        return None if is_still or now - cursor.changed_at >= LONGEST_WAIT_SECONDS else "Files are still changing."
    if run and run.dagster_run.is_success:
        return "Nothing has changed."
    ended_at = (run and run.end_time) or cursor.requested_at
    wait = ended_at + min(FIRST_RETRY_SECONDS * 2**cursor.retries, LAST_RETRY_SECONDS) - now
    return f"The last run failed. Trying again in {wait:.0f} s, or when a file changes." if wait > 0 else None


def _is_under_way(project: Project, run: dg.RunRecord, now: float) -> bool:
    """Dagster shows a run that was killed as started for ever, but such a run holds no lock."""
    if run.dagster_run.is_finished:
        return False
    is_starting = (
        run.dagster_run.status == dg.DagsterRunStatus.QUEUED
        or now - run.update_timestamp.timestamp() < _STARTUP_SECONDS
    )
    return is_starting or is_being_built(project)


def _all_types(loaded: Project, project: Project) -> dict[str, str]:
    """The tags of one run over every type. Its range must hold for the daemon's config and for today's."""
    known, current = list(loaded.settings.entity_types), list(project.settings.entity_types)
    shared = [name for name in known if name in current] or known
    if shared != [name for name in current if name in known]:
        shared = shared[:1]
    return {
        "dagster/asset_partition_range_start": shared[0],
        "dagster/asset_partition_range_end": shared[-1],
        ALL_TYPES_TAG: "true",
    }


def _state(project: Project) -> str:
    files = [project.root / "nexus.yaml", project.overrides, project.suppressions, *watched_files(project)]
    files += watched_model_files(project)
    states = []
    for file in sorted(set(files)):
        with suppress(OSError):
            states.append((str(file), file_state(file)))
    return fingerprint(states)
