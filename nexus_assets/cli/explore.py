"""`nexus explore`."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click

from nexus_assets.cli.printing import say
from nexus_assets.config.project import load_project


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8750, show_default=True, help="0 takes any free one.")
@click.option("--open", "opens", is_flag=True, help="Open it in the default browser.")
def explore(port: int, opens: bool) -> None:
    """Browse the results, and settle duplicates and conflicts, in a web app on this machine."""
    # `nexus --help` imports every command.
    from nexus_assets.explorer.serving import serve

    with TemporaryDirectory(prefix="nexus-") as private:

        def announce(address: str) -> None:
            say(f"Exploring at {address} (Ctrl+C stops it)")
            if opens:
                # Other accounts can read a browser's command line, so the token reaches it through a private file.
                page = Path(private, "explorer.html")
                page.write_text(f'<meta http-equiv="refresh" content="0; url={address}">')
                click.launch(str(page))

        serve(load_project().root, port, announce)
