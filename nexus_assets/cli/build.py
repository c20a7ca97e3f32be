"""`nexus build`."""

import time
from collections.abc import Collection
from contextlib import suppress

import click

from nexus_assets.cli.deliver import deliver_all
from nexus_assets.cli.printing import say
from nexus_assets.cli.progress import showing_progress
from nexus_assets.config.project import Project, load_project
from nexus_assets.engines.access import open_results
from nexus_assets.errors import NexusError
from nexus_assets.identity.overrides import Override
from nexus_assets.runtime import build as runtime
from nexus_assets.runtime.holds import HeldError
from nexus_assets.runtime.summary import summarize


@click.command()
@click.option("--accept", is_flag=True, help="Publish a build that is held.")
@click.option("--full-refresh", is_flag=True, help="Read every file again. Ids stay as they are.")
def build(accept: bool, full_refresh: bool) -> None:
    """Bring the results up to date and deliver them, without Dagster."""
    started = time.perf_counter()
    project = load_project()
    try:
        with showing_progress() as on_step:
            outcome = runtime.build(project, full_refresh=full_refresh, accept=accept, on_step=on_step, notify=warn)
    except NexusError:
        # An erasure may have been published on its own, and must not wait for what stopped the rest.
        if project.suppressions.exists():
            with suppress(NexusError):
                deliver_all(project)
        raise
    if not outcome.steps:
        say("Up to date.")
    else:
        with open_results(project) as db:
            totals = summarize(db, outcome.graph).lines()
        built = f"Built in {time.perf_counter() - started:.1f} s. {outcome.account}"
        say("\n".join([built, *totals, *outcome.entry.change_lines()]))
    deliver_all(project)


def warn(message: str) -> None:
    say(message, err=True)


def build_with_progress(project: Project, decisions: Collection[Override] = ()) -> None:
    """Build for another command, which goes on with the published results if the build is held."""
    try:
        with showing_progress() as on_step:
            runtime.build(project, decisions=decisions, on_step=on_step, notify=warn)
    except HeldError as error:
        if not decisions:
            raise
        warn(f"The decision is published, without the other changes. {error}")
