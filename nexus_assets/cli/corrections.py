"""`nexus merge` and `nexus separate`."""

from dataclasses import replace

import click

from nexus_assets.api.deciding import propose
from nexus_assets.api.finding import find_all
from nexus_assets.api.nexus import Nexus
from nexus_assets.api.offering import find_or_offer
from nexus_assets.cli.build import build_with_progress
from nexus_assets.cli.deliver import deliver_all
from nexus_assets.cli.printing import say
from nexus_assets.config.project import load_project
from nexus_assets.engines.access import open_results
from nexus_assets.identity.overrides import add_override

_note = click.option("--note", default="", help="Why, for whoever reads overrides.csv or runs `nexus explain`.")


@click.command()
@click.argument("a")
@click.argument("b")
@_note
def merge(a: str, b: str, note: str) -> None:
    """Make the entities of A and B one, whatever the rules say.

    Each is `type:value`, a bare value or an entity id. The decision is saved in overrides.csv.
    """
    _decide("merge", a, b, note)


@click.command()
@click.argument("a")
@click.argument("b")
@_note
def separate(a: str, b: str, note: str) -> None:
    """Keep A and B in different entities, whatever links them.

    Each is `type:value`, a bare value or an entity id. The decision is saved in overrides.csv.
    """
    _decide("separate", a, b, note)


def _decide(action: str, value_a: str, value_b: str, note: str) -> None:
    project = load_project()
    with Nexus(project).results() as db:
        a, b = find_or_offer(db, project, value_a, value_b)
        override = propose(db, project, action, a, b).override
    add_override(project, replace(override, note=note.strip()))
    say(f"Saved in {project.overrides.name}.")
    build_with_progress(project, [override])
    with open_results(project) as db:
        for before in (a, b):
            now = find_all(db, project, before.label, before.entity_type)
            entity_id = now[0].entity_id if now else "no longer in the sources"
            was = f" (was {before.entity_id})" if entity_id != before.entity_id else ""
            say(f"{before.label} is {entity_id}{was}")
    deliver_all(project)
