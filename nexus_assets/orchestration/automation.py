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
from nexus_assets.orchestration.assets import ALL_TYPES_TAG, HELD_TAG
from nexus_assets.orchestration.polling import polled_state
from nexus_assets.orchestration.specs import Loaded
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


def files_sensor(loaded: Loaded) -> dg.SensorDefinition:
    # Reloaded definitions count as a change, since Dagster then shows the assets with new code as stale.
    definitions = fingerprint([(name, spec.code_version) for name, spec in loaded.specs.items()])

    @dg.sensor(
        name=loaded.names.of("changed_files"),
        job_name=loaded.names.of("build"),
        minimum_interval_seconds=TICK_SECONDS,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def changed_files(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Builds when sources, the config, models or overrides have changed and then stayed still."""
        project = _reloaded(loaded)
        now, state = time(), fingerprint(definitions, _state(project), polled_state(project, time))
        last = _Cursor(**json.loads(context.cursor or "{}"))
        cursor = replace(last, seen=state, changed_at=None if state == last.requested else last.changed_at or now)
        runs = context.instance.get_run_records(dg.RunsFilter(tags={_REQUEST_TAG: str(last.requested_at)}), limit=1)
        reason = _reason_to_wait(project, cursor, state == last.seen, runs[0] if runs else None, now)
        if reason is None:
            cursor = _Cursor(state, state, now, retries=0 if cursor.changed_at else last.retries + 1)
        context.update_cursor(json.dumps(asdict(cursor)))
        if reason:
            return dg.SkipReason(reason)
        return dg.RunRequest(tags={**_all_types(loaded.project, project), _REQUEST_TAG: str(now)})

    return changed_files


def daily_schedule(loaded: Loaded) -> dg.ScheduleDefinition:
    names = loaded.names

    @dg.schedule(
        name=names.of("daily"), cron_schedule="0 6 * * *", execution_timezone="UTC", job_name=names.of("build")
    )
    def daily() -> dg.RunRequest:
        """Builds every morning, for what changes with no file changing: dbt sources, and events that come due."""
        return dg.RunRequest(tags=_all_types(loaded.project, _reloaded(loaded)))

    return daily


def _reloaded(loaded: Loaded) -> Project:
    """The project as it is now. A bad config fails the tick."""
    try:
        return load_project(loaded.project.root)
    except NexusError as error:
        cause = error.without_values
    # Raised out here, since Dagster would also store the error that was being handled.
    raise dg.Failure(cause)


def _reason_to_wait(
    project: Project, cursor: _Cursor, is_still: bool, run: dg.RunRecord | None, now: float
) -> str | None:
    if run and _is_under_way(project, run, now):
        return "A run is under way."
    if cursor.changed_at:
        # A folder that never falls still must be built some time.
        return None if is_still or now - cursor.changed_at >= LONGEST_WAIT_SECONDS else "Files are still changing."
    if run and _were_results_replaced(project, run):
        return None
    if run and run.dagster_run.is_success:
        return "Nothing has changed."
    if run and HELD_TAG in run.dagster_run.tags:
        return "The last run was held. Waiting until something changes, or a run accepts it."
    ended_at = (run and run.end_time) or cursor.requested_at
    wait = ended_at + min(FIRST_RETRY_SECONDS * 2**cursor.retries, LAST_RETRY_SECONDS) - now
    return f"The last run failed. Trying again in {wait:.0f} s, or when a file changes." if wait > 0 else None


def _were_results_replaced(project: Project, run: dg.RunRecord) -> bool:
    """Whether something else, such as `nexus build`, has built or removed the results since a run ended."""
    if not project.database.exists():
        return run.dagster_run.is_success
    return run.end_time is not None and project.database.stat().st_mtime > run.end_time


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
    for file in sorted(files, key=str):
        with suppress(OSError):
            states.append((str(file), file_state(file)))
    return fingerprint(states)
