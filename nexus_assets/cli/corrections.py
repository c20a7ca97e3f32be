"""`nexus merge` and `nexus separate`."""

import click

from nexus_assets.api.finding import Match, find, find_all
from nexus_assets.cli.build import build_with_progress, warn
from nexus_assets.config.project import Project, load_project
from nexus_assets.engines.access import open_results
from nexus_assets.engines.publishing import writer_lock
from nexus_assets.errors import NexusError
from nexus_assets.identity.overrides import Override, add_override

_note = click.option("--note", default="", help="Why, for whoever reads overrides.csv or runs `nexus explain`.")


@click.command()
@click.argument("a")
@click.argument("b")
@_note
def merge(a: str, b: str, note: str) -> None:
    """Make A and B one entity, whatever the rules say.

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
    with writer_lock(project, warn):
        a, b = _find_pair(project, value_a, value_b)
        ends = (a.identifier_type, a.identifier_value, b.identifier_type, b.identifier_value)
        add_override(project, Override(action, a.entity_type, *ends, note.strip()))
    click.echo(f"Saved in {project.overrides.name}.")
    build_with_progress(project)
    with open_results(project) as db:
        for before in (a, b):
            now = find_all(db, project, before.label, before.entity_type)
            entity_id = now[0].entity_id if now else "no longer in the sources"
            was = f" (was {before.entity_id})" if entity_id != before.entity_id else ""
            click.echo(f"{before.label} is {entity_id}{was}")


def _find_pair(project: Project, value_a: str, value_b: str) -> tuple[Match, Match]:
    with open_results(project) as db:
        a, b = find(db, project, value_a), find(db, project, value_b)
    if a.entity_type != b.entity_type:
        raise NexusError(f"{a.label} is a {a.entity_type} and {b.label} is a {b.entity_type}; those never merge.")
    if a.identifier_key == b.identifier_key:
        raise NexusError(f"Both name {a.label}. Give two identifiers; `nexus lookup` lists an entity's.")
    return a, b
