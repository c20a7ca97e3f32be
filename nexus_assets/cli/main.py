"""The `nexus` command. Each subcommand lives in a module that is imported only when it is used."""

from importlib import import_module
from typing import Any

import click

from nexus_assets.errors import NexusError
from nexus_assets.garbage import collect_less
from nexus_assets.quoting import printable

_COMMANDS = (
    *("init", "plan", "build", "deliver", "status", "search", "lookup", "explain", "review", "evaluate", "explore"),
    *("export", "merge", "separate", "erase"),
)
"""In the order of `--help`. Each is in the module of its own name, unless `_MODULES` names another."""
_MODULES = {"merge": "corrections", "separate": "corrections"}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = import_module(f"nexus_assets.cli.{_MODULES.get(cmd_name, cmd_name)}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        collect_less()
        try:
            return super().invoke(ctx)
        except NexusError as error:
            raise click.ClickException(printable(str(error))) from None


@click.group(cls=_Commands)
@click.version_option(package_name="nexus-assets")
def main() -> None:
    """One entities table and one relationships table from all your sources.

    The project is the folder in NEXUS_PROJECT, else this folder if it has a nexus.yaml, else ./data.
    """
