"""`nexus review`."""

from collections.abc import Iterable

import click

from nexus_assets.api.matching import Evidence
from nexus_assets.api.nexus import Nexus
from nexus_assets.cli.printing import json_option, line, paging_options, print_json, table, text
from nexus_assets.prose import counted


@click.command()
@click.option("--type", "entity_type", help="Only this entity type.")
@paging_options(20)
@json_option
def review(entity_type: str | None, limit: int, offset: int, as_json: bool) -> None:
    """List the pairs that matching was unsure of, best first.

    Decide one with `nexus merge` or `nexus separate`, and it is not asked again.
    """
    nexus = Nexus()
    candidates = nexus.candidates(entity_type=entity_type, limit=limit, offset=offset)
    if as_json:
        print_json({"candidates": candidates, "total": candidates.total})
        return
    line(text(f"{counted(candidates.total, 'pair')} to review", "bold"))
    if not nexus.project.settings.matching:
        line("Matching is off. To turn it on, set `match: true` on an entity type in nexus.yaml.")
    for each in candidates:
        line()
        line(text(f"{each.score:.2f}  {each.entity_a.label} and {each.entity_b.label}", "bold cyan"))
        line(text(f"{each.a.label}  {each.b.label}", "dim"), indent=2)
        print_evidence(each.evidence)
    if candidates:
        line()
        line("Decide a pair with `nexus merge A B` or `nexus separate A B`.")
    if candidates.total > candidates.end:
        line(text(f"{candidates.total - candidates.end:,} more: go on with --offset {candidates.end}", "dim"))


def print_evidence(evidence: Iterable[Evidence], indent: int = 2) -> None:
    rows = (
        (text(f"{each.weight:+.1f}", "green" if each.weight > 0 else "yellow"), each.field, each.level, each.a, each.b)
        for each in evidence
    )
    table(rows, right=[0], indent=indent)
