"""`nexus status`."""

import click

from nexus_assets.api.health import Problem
from nexus_assets.api.nexus import Nexus
from nexus_assets.api.wording import LARGEST_ADVICE, moment
from nexus_assets.cli.printing import heading, json_option, line, print_json, table, text


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show what the results hold, and what deserves a look."""
    found = Nexus().status()
    if as_json:
        print_json(found)
        return
    run = found.last_run
    line(text(f"Run {run.run_id} at {moment(run.started_at)} UTC", "bold"), f": {run.account}")
    for title, counts in (("Entities", found.entities), ("Relationships", found.relationships)):
        if counts:
            heading(title)
            table(((name, f"{count:,}") for name, count in counts.items()), right=[1])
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
