"""The `nexus` command. Each subcommand lives in a module that is imported only when it is used."""

from importlib import import_module
from typing import Any

import click

from nexus_assets.errors import NexusError
from nexus_assets.garbage import collect_less
from nexus_assets.quoting import printable

_MODULES = {
    "init": "init",
    "plan": "plan",
    "build": "build",
    "deliver": "deliver",
    "status": "status",
    "search": "search",
    "lookup": "lookup",
    "explain": "explain",
    "review": "review",
    "evaluate": "evaluate",
    "explore": "explore",
    "export": "export",
    "merge": "corrections",
    "separate": "corrections",
    "erase": "erase",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = getattr(import_module(f"nexus_assets.cli.{_MODULES[cmd_name]}"), cmd_name)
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
