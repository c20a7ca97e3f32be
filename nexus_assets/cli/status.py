"""`nexus status`."""

import click

from nexus_assets.api.health import Problem, Status
from nexus_assets.api.nexus import Nexus
from nexus_assets.api.wording import LARGEST_ADVICE, moment
from nexus_assets.cli.printing import heading, json_option, line, print_json, table, text
from nexus_assets.config.project import load_project
from nexus_assets.errors import NexusError
from nexus_assets.runtime.changes import ADVICE
from nexus_assets.runtime.ledger import Entry, unpublished_entry


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show what the results hold, and what deserves a look.

    It exits with 1 if the latest build failed or was held.
    """
    project = load_project()
    unpublished = unpublished_entry(project)
    try:
        found = Nexus(project).status()
    except NexusError:
        # There may be no results to describe, or only an older version's, for the very reason that the build gives.
        if unpublished is None:
            raise
        found = None
    if as_json:
        print_json({**(vars(found) if found else {}), "unpublished_run": unpublished and _as_json(unpublished)})
    else:
        if found:
            _print_results(found)
        if unpublished:
            _print_unpublished(unpublished)
    if unpublished:
        raise click.exceptions.Exit(1)


def _as_json(entry: Entry) -> dict[str, object]:
    shown = ("outcome", "started_at", "reasons", "error", "holds", "changes")
    return {name: value for name, value in vars(entry).items() if name in shown}


def _print_unpublished(entry: Entry) -> None:
    """It comes last, where it cannot scroll away."""
    verb = "was held" if entry.holds else "failed"
    line()
    line(text(f"The build at {moment(entry.started_at)} UTC {verb}, and published nothing.", "bold red"))
    if entry.holds:
        lines = [*entry.hold_lines(), "It would change:", *(f"  {each}" for each in entry.changes.lines()), ADVICE]
    else:
        lines = [*entry.error.splitlines(), "Put it right and run `nexus build`, which shows any value left out here."]
    for each in lines:
        line(each, indent=2)


def _print_results(found: Status) -> None:
    run = found.last_run
    line(text(f"Run {run.run_id} at {moment(run.started_at)} UTC", "bold"), f": {run.account}")
    if found.entities:
        heading("Entities")
        table(((name, f"{count:,}") for name, count in found.entities.items()), right=[1])
    if found.relationships:
        heading("Relationships")
        ended = {name: f"{count:,} ended" for name, count in found.ended_relationships.items()}
        table(((name, f"{count:,}", ended.get(name, "")) for name, count in found.relationships.items()), right=[1])
    if found.sources:
        heading("Sources")
        table(
            (
                (each.name, f"{each.events:,}", f"{each.identifiers:,}", moment(each.last_seen_at))
                for each in found.sources
            ),
            headers=("source", "events", "identifiers", "last seen"),
            right=[1, 2],
        )
    if found.largest:
        heading("Largest entities")
        table(
            (f"{each.identifiers:,} identifiers", each.entity.label, text(each.entity.entity_id, "dim"))
            for each in found.largest
        )
        line(text(LARGEST_ADVICE, "dim"), indent=2)
    _print_problems("Conflicts", found.conflicts)
    _print_problems("Rejections", found.rejections)


def _print_problems(title: str, problems: list[Problem]) -> None:
    heading(title)
    if not problems:
        line("None.", indent=2)
    for problem in problems:
        sources = f" in {', '.join(problem.sources)}" if problem.sources else ""
        examples = f", such as {', '.join(problem.examples)}" if problem.examples else ""
        line(text(f"{problem.count:,} {problem.cause}", "yellow"), sources, examples, indent=2)
        line(text(problem.advice, "dim"), indent=4)
        if problem.first_place:
            line(text(f"The first is in {problem.first_place}.", "dim"), indent=4)
