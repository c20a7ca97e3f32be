"""`nexus plan`."""

from itertools import groupby

import click

from nexus_assets.cli.build import warn
from nexus_assets.cli.printing import heading, json_option, line, print_json, text
from nexus_assets.cli.progress import showing_progress
from nexus_assets.config.project import load_project
from nexus_assets.prose import listed, some_of
from nexus_assets.runtime.build import preview
from nexus_assets.runtime.changes import hold_lines
from nexus_assets.runtime.examples import Example, Named

_TITLES = {
    "merge": "Largest merges",
    "split": "Largest splits",
    "retirement": "Retirements, such as",
    "birth": "Births, such as",
    "trait": "Traits that change, such as",
    "ended": "Relationships that end, such as",
    "begun": "Relationships that begin, such as",
}
_LONGEST_VALUE = 60


@click.command()
@json_option
def plan(as_json: bool) -> None:
    """Show what a build would change, and whether it would be held. This changes nothing."""
    with showing_progress() as on_step:
        found = preview(load_project(), on_step=on_step, notify=warn)
    if as_json:
        print_json(found)
        return
    if not found.reasons:
        line("Up to date.")
        return
    causes = found.changes.cause_lines()
    line(text("A build would take in" if causes else f"A build would run: {', '.join(found.reasons)}.", "bold cyan"))
    for each in causes:
        line(each, indent=2)
    heading("Changes")
    for each in found.changes.lines():
        line(each, indent=2)
    for action, examples in groupby(found.examples, key=lambda example: example.action):
        heading(_TITLES[action])
        for example in examples:
            behind = text(f"  [{listed(example.causes)}]" if example.causes else "", "dim")
            line(f"{example.type}: {_account(example)}", behind, indent=2)
    line()
    if not found.is_held:
        line(text("It would not be held. `nexus build` publishes it.", "green"))
        return
    line(text("It would be held. `nexus build --accept` publishes it all the same.", "bold red"))
    for each in hold_lines(found.holds):
        line(each, indent=2)


def _account(example: Example) -> str:
    before, after = _names(example.before, example.parts), _names(example.after, example.parts)
    match example.action:
        case "merge":
            return f"{example.parts:,} become {after}: {before}"
        case "split":
            return f"{before} becomes {example.parts:,}: {after}"
        case "trait":
            return f"{before}, {example.trait}: {_value(example.old_value)} -> {_value(example.new_value)}"
        case "ended" | "begun":
            return " and ".join(each.name for each in example.before + example.after)
        case _:
            return before + after


def _names(entities: list[Named], total: int | None) -> str:
    """`total` counts the wider side of a merge or a split. The other side is one entity."""
    return some_of([each.name for each in entities], total if total and len(entities) > 1 else 0)


def _value(value: str | None) -> str:
    return "(none)" if value is None else value[:_LONGEST_VALUE] + "…" * (len(value) > _LONGEST_VALUE)
