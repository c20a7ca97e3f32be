"""The format of what a warehouse keeps that cannot be rebuilt: identifiers' keys, ids and their history."""

from collections.abc import Mapping, Sequence

from nexus_assets.engines.protocol import Engine
from nexus_assets.errors import NexusError

FORMAT_VERSION = 3

MIGRATIONS: Mapping[int, Sequence[tuple[str, str]]] = {
    # Labels may now be ENUMs. Text does as well, so nothing is rewritten.
    1: (),
    # There is now a ledger, which starts with the next run.
    2: (),
}
"""For each version, the (table, SELECT) rewrites that lead to the next. Only `LASTING_TABLES` need any."""

LASTING_TABLES = (
    "work.identifiers",
    "work.identifier_entities",
    "work.live_entities",
    "work.retired_ids",
    "work.id_changes",
    "work.lost_identifiers",
    "work.runs",
)


def refuse_newer(version: int, place: object) -> None:
    if version > FORMAT_VERSION:
        raise NexusError(
            f"{place} was written by a newer Nexus (format {version}; this one reads up to {FORMAT_VERSION}). "
            "Upgrade Nexus. The file is unchanged."
        )


def migrate(engine: Engine) -> None:
    """Bring a draft to the current format."""
    [(version,)] = (
        engine.rows("select version from work.format") if engine.columns("work.format") else [(FORMAT_VERSION,)]
    )
    for step in range(version, FORMAT_VERSION):
        for table, select in MIGRATIONS[step]:
            engine.create_table("scratch.migrated", select)
            engine.create_table(table, "select * from scratch.migrated")
    engine.create_table("work.format", f"select {FORMAT_VERSION} as version")
