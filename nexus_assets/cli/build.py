"""`nexus build`."""

import time

import click

from nexus_assets.cli.deliver import deliver_all
from nexus_assets.cli.printing import say
from nexus_assets.config.project import Project, load_project
from nexus_assets.engines.access import open_results
from nexus_assets.runtime import build as runtime
from nexus_assets.runtime.execution import StepResult
from nexus_assets.runtime.summary import summarize


@click.command()
@click.option("--full-refresh", is_flag=True, help="Read every file again. Ids stay as they are.")
def build(full_refresh: bool) -> None:
    """Bring the results up to date and deliver them, without Dagster."""
    started = time.perf_counter()
    project = load_project()
    outcome = build_with_progress(project, full_refresh)
    if not outcome.steps:
        say("Up to date.")
    else:
        with open_results(project) as db:
            lines = summarize(db, outcome.graph).lines()
        say("\n".join([f"Built in {time.perf_counter() - started:.1f} s. {outcome.account}", *lines]))
    deliver_all(project)


def warn(message: str) -> None:
    say(message, err=True)


def build_with_progress(project: Project, full_refresh: bool = False) -> runtime.Outcome:
    """Build, and draw a bar if there is a terminal to draw it on."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    columns = (BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False))
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("reading", total=None)

        def advance(step: StepResult) -> None:
            bar.update(task, completed=step.number, total=step.total, description=step.model.name)

        return runtime.build(project, full_refresh=full_refresh, on_step=advance, notify=warn)
