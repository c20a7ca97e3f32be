"""Put a project's Dagster definitions together."""

import os
from collections.abc import Sequence

import click
import dagster as dg

from nexus_assets.config.project import load_project
from nexus_assets.errors import NexusError
from nexus_assets.orchestration.assets import project_assets
from nexus_assets.orchestration.automation import daily_schedule, files_sensor
from nexus_assets.orchestration.console import plain_logger
from nexus_assets.orchestration.destinations import destination_assets
from nexus_assets.orchestration.naming import Names
from nexus_assets.orchestration.results import NexusResults
from nexus_assets.orchestration.specs import load_specs
from nexus_assets.quoting import printable

Folder = str | os.PathLike[str] | None
KeyPrefix = str | Sequence[str] | None


class _LoadError(click.ClickException):
    """Dagster's commands print this whole, without a traceback. A run that meets it stores it without its values."""

    def __init__(self, error: NexusError) -> None:
        super().__init__(printable(error.without_values))
        self._whole = printable(str(error))

    def format_message(self) -> str:
        return self._whole


def load_definitions(folder: Folder = None, key_prefix: KeyPrefix = None) -> dg.Definitions:
    """The definitions of the project in `folder`, or of the one that `nexus` commands would find.

    `key_prefix` goes in front of every asset key and every other name. With none, the project is taken to be the code
    location's main one, and also chooses its loggers and runs all steps in one process.
    """
    own = project_definitions(folder, key_prefix)
    loggers = {"console": dg.colored_console_logger, "plain": plain_logger}
    return (
        own
        if key_prefix
        else dg.Definitions.merge(own, dg.Definitions(loggers=loggers, executor=dg.in_process_executor))
    )


def project_definitions(folder: Folder, key_prefix: KeyPrefix) -> dg.Definitions:
    """Assets, checks, a job, a sensor, a schedule and a resource: nothing that bears on others' definitions."""
    names = Names(tuple(key_prefix.split("/") if isinstance(key_prefix, str) else key_prefix) if key_prefix else ())
    try:
        loaded = load_specs(load_project(folder), names)
    except NexusError as error:
        raise _LoadError(error) from None
    destinations = destination_assets(loaded)
    # Any selection builds all that is stale. This one outlasts the models that a project adds and removes.
    job = dg.define_asset_job(
        names.of("build"),
        [names.key("entities"), *(each.key for each in destinations)],
        description="Bring every result up to date, and deliver it.",
        executor_def=dg.in_process_executor,
    )
    return dg.Definitions(
        assets=[project_assets(loaded), *destinations],
        jobs=[job],
        sensors=[files_sensor(loaded)],
        schedules=[daily_schedule(loaded)],
        resources={names.of("nexus"): NexusResults(database=str(loaded.project.database))},
    )
