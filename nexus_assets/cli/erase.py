"""`nexus erase`."""

from collections.abc import Iterator, Sequence

import click
from duckdb import DuckDBPyConnection

from nexus_assets.api.finding import find, find_all
from nexus_assets.cli.build import build_with_progress, warn
from nexus_assets.cli.deliver import deliver_all
from nexus_assets.cli.printing import say
from nexus_assets.compiler.versions import code_version
from nexus_assets.config.project import Project, load_project
from nexus_assets.engines.access import is_built, is_erasure_unfinished, open_results, open_warehouse
from nexus_assets.engines.publishing import writer_lock
from nexus_assets.errors import NexusError
from nexus_assets.identity.normalizing import normalize_values
from nexus_assets.identity.overrides import Identifier
from nexus_assets.quoting import printable
from nexus_assets.runtime.erasure.finding import Erasure, Subject, plan_erasure, record_erasure
from nexus_assets.runtime.erasure.leftovers import find_leftovers
from nexus_assets.runtime.last_run import read_last_run

_MOST_SHOWN = 20


@click.command()
@click.argument("value")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def erase(value: str, yes: bool) -> None:
    """Remove an entity from the results, and keep it out of every later build.

    VALUE is `type:value`, a bare value or an entity id. Sources are listed, never changed.
    """
    project = load_project()
    # What is theirs is judged on the files as they are now.
    try:
        _build(project)
    except NexusError as error:
        raise NexusError(f"Nothing was erased. Once the build succeeds, run `nexus erase` again. {error}") from None
    with open_results(project) as db:
        shown, shown_run = _plan(db, project, value), _run_of(db)
    say("\n".join(_preview(shown)))
    if not yes:
        click.confirm("Erase? This cannot be undone", abort=True)
    # The lock is not held while a person thinks, so another run may have changed the entity since.
    with writer_lock(project, warn), open_results(project) as db:
        erasure = shown if _run_of(db) == shown_run else _plan(db, project, value)
        if (erasure.entity_ids, erasure.identifiers) != (shown.entity_ids, shown.identifiers):
            raise NexusError("Another run has changed this entity meanwhile. Nothing was erased; try again.")
        record_erasure(project, erasure)
    try:
        _build(project, is_repeat=True)
    except NexusError as error:
        raise NexusError(f"The erasure is recorded, and the next build will finish it. {error}") from None
    with open_results(project) as db:
        leftovers = find_leftovers(db, project, erasure.search_keys)
    if leftovers:
        say(
            "\n  ".join(["Erased, but these were not cleaned:", *(f"{each.place}: {each.cause}" for each in leftovers)])
        )
    else:
        say("Erased. A search of the results found nothing left of them.")
    say(f"Keep {project.suppressions.name} with the project: it keeps them out of later builds.")
    if erasure.files:
        say("\n  ".join(["These sources still hold their data, and were not changed:", *erasure.files]))
    deliver_all(project)


def _build(project: Project, *, is_repeat: bool = False) -> None:
    """A change that is held or that fails stops no erasure, as long as the published results will do for one."""
    try:
        build_with_progress(project)
    except NexusError as error:
        if not is_built(project):
            raise
        with open_warehouse(project) as db:
            if is_erasure_unfinished(db, project) or read_last_run(db).fingerprints.get("#code") != code_version():
                raise
        if not is_repeat:
            warn(f"The other changes are not published. {error}")


def _run_of(db: DuckDBPyConnection) -> object:
    return db.execute("select run_id, started_at from work.this_run").fetchall()


def _plan(db: DuckDBPyConnection, project: Project, value: str) -> Erasure:
    subjects = [] if find_all(db, project, value) else _find_departed(db, project, value.strip())
    return plan_erasure(db, project, subjects or [(find(db, project, value).entity_id, None)])


def _find_departed(db: DuckDBPyConnection, project: Project, value: str) -> list[Subject]:
    """The warehouse remembers who has left the sources, so as to give them their id back. They can be erased too."""
    if db.execute("from work.retired_ids where entity_id = ?", [value]).fetchall():
        return [(value, None)]
    types = db.sql("""
        select distinct entity_type, identifier_type, normalizer
        from work.identifiers left join work.identifier_rules using (entity_type, identifier_type)""").fetchall()
    keys = []
    for kind, name, normalizer in types:
        text = value.removeprefix(f"{kind}:").removeprefix(f"{name}:")
        if text != value or "@" not in value or (normalizer or name) != "domain":
            [normal] = normalize_values([(name, normalizer, text)], project.settings.phone_region)
            keys += db.execute(
                "select identifier_key from work.identifiers "
                "where entity_type = ? and identifier_type = ? and identifier_value = ?",
                [kind, name, normal],
            ).fetchall()
    if len(keys) != 1:
        return []
    holders = db.execute(
        """select coalesce(successor_id, entity_id) from work.lost_identifiers
        left join work.retired_ids using (entity_id) where identifier_key = $1
        union select coalesce(successor_id, entity_id) from work.retired_ids where founder_key = $1""",
        keys[0],
    ).fetchall()
    if len(holders) > 1:
        raise NexusError(f"{value!r} has had several holders. Say which: {', '.join(each for (each,) in holders)}.")
    return [(holders[0][0] if holders else None, keys[0][0])]


def _preview(erasure: Erasure) -> Iterator[str]:
    yield "To be erased:"
    yield f"  ids            {_listed(erasure.entity_ids)}"
    yield f"  identifiers    {_labelled(erasure.identifiers)}"
    yield f"  traits         {erasure.traits:,}"
    yield f"  relationships  {erasure.relationships:,}"
    yield f"  events         {erasure.own_events:,}, and their part in {erasure.shared_events:,} that others keep"
    if erasure.released:
        yield f"Kept, because others use them too: {_labelled(erasure.released)}"


def _labelled(identifiers: Sequence[Identifier]) -> str:
    return _listed([printable(f"{name}:{value}", keep_lines=False) for _, name, value in identifiers])


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_SHOWN:,} more" if len(names) > _MOST_SHOWN else ""
    return (", ".join(names[:_MOST_SHOWN]) or "none") + more
