"""Put a project's Dagster definitions together."""

import os

import click
import dagster as dg

from nexus_assets.config.project import load_project
from nexus_assets.errors import NexusError
from nexus_assets.orchestration.assets import project_assets
from nexus_assets.orchestration.automation import daily_schedule, files_sensor
from nexus_assets.orchestration.console import plain_logger
from nexus_assets.orchestration.results import NexusResults
from nexus_assets.quoting import printable


def load_definitions(folder: str | os.PathLike[str] | None = None) -> dg.Definitions:
    """The definitions of the project in `folder`, or of the one that `nexus` commands would find."""
    try:
        project = load_project(folder)
        assets = project_assets(project)
    except NexusError as error:
        # Dagster's commands show this kind of error without a traceback.
        raise click.ClickException(printable(str(error))) from None
    # Any selection builds all that is stale. This one outlasts the models that a project adds and removes.
    job = dg.define_asset_job("build", ["entities"], description="Bring every result up to date.")
    return dg.Definitions(
        assets=[assets],
        jobs=[job],
        sensors=[files_sensor(project, job.name)],
        schedules=[daily_schedule(project, job.name)],
        resources={"nexus": NexusResults(database=str(project.database))},
        loggers={"console": dg.colored_console_logger, "plain": plain_logger},
        executor=dg.in_process_executor,
    )
