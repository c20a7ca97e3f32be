"""`nexus init`."""

import shlex
from pathlib import Path

import click

from nexus_assets.cli.printing import say


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--demo", is_flag=True, help="Copy the demo project instead.")
def init(folder: Path, files: tuple[Path, ...], demo: bool) -> None:
    """Start a project in DIR, with a nexus.yaml drafted from FILES.

    FILES are copied into DIR/sources. They may be CSV, Excel, JSON or Parquet exports, mailboxes,
    calendars, Segment logs or folders of those. Nothing that is already in DIR is overwritten.
    """
    if demo and files:
        raise click.UsageError("Give either --demo or FILES.")

    from nexus_assets.drafting.folder import create_demo, create_project

    lines = create_demo(folder) if demo else create_project(folder, files)
    say(f"Created {folder / 'nexus.yaml'}")
    for line in lines:
        say(f"  {line}")
    advice = "Build it" if demo else "Check the draft, then build" if files else "Add a source, then build"
    say(f"\n{advice}:\n  cd {shlex.quote(str(folder))}\n  nexus build")
