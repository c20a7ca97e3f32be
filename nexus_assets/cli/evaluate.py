"""`nexus evaluate`."""

import click

from nexus_assets.api.evaluating import Mistake
from nexus_assets.api.nexus import Nexus
from nexus_assets.cli.printing import heading, json_option, line, print_json, table, text
from nexus_assets.prose import counted


@click.command()
@click.option("--truth", required=True, metavar="TRAIT", help="A trait whose value is the same for each real entity.")
@click.option("--limit", type=click.IntRange(1), default=5, show_default=True, help="Mistakes of each kind to show.")
@json_option
def evaluate(truth: str, limit: int, as_json: bool) -> None:
    """Measure the entities against a trait that holds the answer, and show the worst mistakes."""
    evaluations = Nexus().evaluate(truth, limit=limit)
    if as_json:
        print_json({"evaluations": evaluations})
        return
    for each in evaluations:
        found = f"{counted(each.records, 'record')} in {counted(each.entities, 'entity', 'entities')}"
        line(text(each.entity_type, "bold"), f": {found}; the answer has {each.true_entities:,}")
        table(
            [
                ("Precision", f"{each.precision:.4f}", f"{each.pairs_right:,} of {each.pairs_found:,} pairs are right"),
                ("Recall", f"{each.recall:.4f}", f"{each.pairs_right:,} of {each.true_pairs:,} true pairs were found"),
                ("F1", f"{each.f1:.4f}", ""),
            ]
        )
        _print_mistakes("Merged, but with different answers", each.wrong_merges)
        _print_mistakes("Apart, but with the same answer", each.missed_merges)


def _print_mistakes(title: str, mistakes: list[Mistake]) -> None:
    if not mistakes:
        return
    heading(title)
    rows: list[tuple[object, ...]] = []
    for mistake in mistakes:
        for position, part in enumerate(mistake.parts):
            pairs = "" if position else counted(mistake.pairs, "pair")
            rows.append((pairs, part.truth, text(part.entity_id, "dim"), f"{part.records:,}", part.example))
        if rest := mistake.part_count - len(mistake.parts):
            rows.append(("", text(f"and {rest:,} more", "dim"), "", "", ""))
    table(rows, ("Cost", "Answer", "Entity", "Records", "For example"), right=[3])
