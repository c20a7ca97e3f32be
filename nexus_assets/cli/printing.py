"""Answers as JSON, or as tables in which users' text stays text."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import is_dataclass
from datetime import date
from itertools import zip_longest
from typing import Any

import click
from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from nexus_assets.quoting import printable

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

_UNWRAPPED = 100_000


def paging_options(limit: int) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """`--limit` and `--offset`, with this default for the first."""
    most = click.option("--limit", type=click.IntRange(1), default=limit, show_default=True, help="Items in a list.")
    skip = click.option("--offset", type=click.IntRange(0), default=0, help="Items to skip in each list.")
    return lambda command: most(skip(command))


def say(message: str, *, err: bool = False) -> None:
    """Print lines as they are, unwrapped. Commands print with this and never with `click.echo`."""
    click.echo(printable(message), err=err)


def print_json(answer: object) -> None:
    """Print dataclasses, dicts and lists, nested in any way."""
    click.echo(json.dumps(_plain(answer), indent=2))


def _plain(value: Any) -> Any:
    match value:
        case dict():
            return {_plain(key): _plain(each) for key, each in value.items()}
        case list() | tuple():
            return list(map(_plain, value))
        case date():
            return value.isoformat()
        case _:
            return _plain(vars(value)) if is_dataclass(value) else value


def text(value: object, style: str = "") -> Text:
    if isinstance(value, Text):
        return value
    return Text(printable("" if value is None else str(value), keep_lines=False), style)


def line(*parts: object, indent: int = 0) -> None:
    _print(Text.assemble(*map(text, parts)), indent)


def heading(title: str, shown: int = 0, total: int = 0) -> None:
    line()
    line(text(title, "bold cyan"), text(f" ({shown:,} of {total:,})" if total > shown else "", "dim"))


def table(
    rows: Iterable[Sequence[object]], headers: Sequence[str] = (), right: Sequence[int] = (), indent: int = 2
) -> None:
    """Indented columns. Those whose positions are in `right` are numbers."""
    cells = [list(map(text, row)) for row in rows]
    columns = [[cell.plain for cell in column] for column in zip_longest(*cells, fillvalue=Text())]
    longest_words = [max(map(cell_len, " ".join(column).split()), default=0) for column in columns]
    if sum(longest_words) + 2 * len(columns) > _console().width:
        # Columns would cut ids in two, and those could no longer be copied.
        for row in cells:
            line(Text("  ").join(filter(None, row)), indent=indent)
        return
    grid = Table(box=None, show_header=bool(headers), header_style="dim", pad_edge=False)
    for position, column in enumerate(columns):
        grid.add_column(
            headers[position] if headers else "",
            justify="right" if position in right else "left",
            no_wrap=not any(" " in cell for cell in column),
            overflow="fold",
        )
    for row in cells:
        grid.add_row(*row)
    _print(grid, indent)


def _console() -> Console:
    console = Console()
    if not console.is_terminal:
        # A value that is wrapped cannot be found in a pipe or a file.
        console.width = _UNWRAPPED
    return console


def _print(content: Text | Table, indent: int) -> None:
    console = _console()
    with console.capture() as captured:
        console.print(Padding(content, (0, 0, 0, indent), expand=False))
    click.echo("\n".join(each.rstrip() for each in captured.get().splitlines()), color=True)
