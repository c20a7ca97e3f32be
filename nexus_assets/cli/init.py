"""`nexus init`."""

import re
import shlex
from pathlib import Path
from typing import Any

import click

from nexus_assets.cli.printing import say


class _FileOrUrl(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return value if re.match(r"[\w+]+://|\$\{", str(value)) else super().convert(value, param, ctx)


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.argument("files", nargs=-1, type=_FileOrUrl(exists=True, path_type=Path))
@click.option("--demo", is_flag=True, help="Copy the demo project instead.")
def init(folder: Path, files: tuple[Path | str, ...], demo: bool) -> None:
    """Start a project in DIR, with a nexus.yaml drafted from FILES.

    FILES are copied into DIR/sources. They may be CSV, Excel, JSON or Parquet exports, mailboxes,
    calendars, Segment logs or folders of those. One may be a database's URL,
    whose tables are read where they are. Nothing that is already in DIR is overwritten.
    """
    if demo and files:
        raise click.UsageError("Give either --demo or FILES.")
    paths, urls = [each for each in files if isinstance(each, Path)], [each for each in files if isinstance(each, str)]
    if len(urls) > 1:
        raise click.UsageError("Give one database's URL. Add others to nexus.yaml afterwards.")

    from nexus_assets.drafting.folder import create_demo, create_project

    lines = create_demo(folder) if demo else create_project(folder, paths, *urls)
    say(f"Created {folder / 'nexus.yaml'}")
    for line in lines:
        say(f"  {line}")
    advice = "Build it" if demo else "Check the draft, then build" if files else "Add a source, then build"
    say(f"\n{advice}:\n  cd {shlex.quote(str(folder))}\n  nexus build")
