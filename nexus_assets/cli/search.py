"""`nexus search`."""

import click

from nexus_assets.api.nexus import Nexus
from nexus_assets.cli.printing import json_option, line, paging_options, print_json, table, text
from nexus_assets.prose import counted


@click.command()
@click.argument("words", nargs=-1, required=True)
@click.option("--type", "entity_type", help="Only this entity type.")
@paging_options(20)
@json_option
def search(words: tuple[str, ...], entity_type: str | None, limit: int, offset: int, as_json: bool) -> None:
    """Find entities by any name or identifier that they have had, or a part of one."""
    hits = Nexus().search(" ".join(words), entity_type=entity_type, limit=limit, offset=offset)
    if as_json:
        print_json({"hits": hits, "total": hits.total})
        return
    line(text(counted(hits.total, "entity", "entities"), "bold"))
    if hits:
        table(
            (hit.entity.label, hit.entity.entity_type, text(hit.entity.entity_id, "dim"), hit.matched or hit.other_name)
            for hit in hits
        )
    if hits.total > hits.end:
        line(text(f"and {hits.total - hits.end:,} more: go on with --offset {hits.end}", "dim"), indent=2)
