"""`nexus export`."""

from pathlib import Path
from typing import get_args

import click

from nexus_assets.api.exporting import Format
from nexus_assets.api.nexus import Nexus
from nexus_assets.cli.printing import table
from nexus_assets.prose import counted


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--format", "file_format", type=click.Choice(get_args(Format)), default="parquet", show_default=True)
@click.option("--type", "entity_types", metavar="TYPE", multiple=True, help="Only this entity type. May be repeated.")
@click.option("--table", "tables", metavar="NAME", multiple=True, help="Only this table. May be repeated.")
@click.option("--verbatim", is_flag=True, help="CSV for a program: no apostrophes to stop spreadsheet formulas.")
def export(
    folder: Path, file_format: Format, entity_types: tuple[str, ...], tables: tuple[str, ...], verbatim: bool
) -> None:
    """Write the result tables to DIR, one file each."""
    counts = Nexus().export(
        folder, file_format=file_format, entity_types=entity_types, tables=tables, verbatim=verbatim
    )
    table(((path, counted(count, "row")) for path, count in counts.items()), right=[1])
