"""`nexus explain`."""

import click

from nexus_assets.api.nexus import Nexus
from nexus_assets.cli.printing import json_option, line, paging_options, print_json, table, text
from nexus_assets.cli.review import print_evidence
from nexus_assets.prose import counted


@click.command()
@click.argument("a")
@click.argument("b")
@paging_options(100)
@json_option
def explain(a: str, b: str, limit: int, offset: int, as_json: bool) -> None:
    """Show why two identifiers are one entity, or what keeps them apart.

    A and B are each `type:value`, a bare value, or an entity id.
    """
    explanation = Nexus().explain(a, b, limit=limit, offset=offset)
    if as_json:
        print_json(explanation)
        return
    line(text(explanation.summary, "bold green" if explanation.is_same else "bold yellow"))
    entities = dict.fromkeys([explanation.entity_a, explanation.entity_b])
    table((entity.label, entity.entity_type, text(entity.entity_id, "dim")) for entity in entities)
    for merge in explanation.merges:
        line(merge.account, indent=2)
    if explanation.steps:
        line()
        line(explanation.steps[0].start.label, indent=2)
    for step in explanation.steps:
        line(text(f"| {step.evidence}", "dim"), indent=4)
        if step.weights:
            print_evidence(step.weights, indent=6)
        if step.rule:
            line(text(f"x not followed ({step.rule}): {step.reason}", "yellow"), indent=4)
        line(step.end.label, indent=2)
    if (rest := explanation.step_count - explanation.steps.end) > 0:
        line(text(f"and {counted(rest, 'more link')}: go on with --offset {explanation.steps.end}", "dim"), indent=4)
