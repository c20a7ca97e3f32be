"""Show how far a run has got."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from nexus_assets.cli.printing import say
from nexus_assets.runtime.drafts import OnStep
from nexus_assets.runtime.execution import StepResult

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def showing_progress() -> Iterator[OnStep]:
    """A bar on a terminal. A log gets a line every so often, and so nothing from a short run."""
    console, started = Console(stderr=True), time.monotonic()
    last_line_at = started
    columns = (BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False))
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("reading", total=None)

        def advance(step: StepResult) -> None:
            nonlocal last_line_at
            bar.update(task, completed=step.number, total=step.total, description=step.model.name)
            if not console.is_terminal and (now := time.monotonic()) - last_line_at >= _SECONDS_BETWEEN_LINES:
                last_line_at = now
                say(f"{now - started:.0f} s: step {step.number} of {step.total}, {step.model.name}", err=True)

        yield advance
