"""Run a model of the kind `matching`."""

import pyarrow as pa

from nexus_assets.compiler.config_tables import select_rows
from nexus_assets.compiler.plan import Step
from nexus_assets.config.settings import Settings
from nexus_assets.engines.protocol import Engine


def select_scored_pairs(engine: Engine, settings: Settings, step: Step) -> str:
    """Matches the entity types that the step lists, and gives a SELECT of the pairs found."""
    if not (entity_types := engine.rows(step.sql)):
        return select_rows({column.name: column.sql_type for column in step.model.columns}, [])
    from nexus_assets.matching.rounds import TABLES, match

    found = []
    for (name,) in entity_types:
        with engine.workspace(TABLES) as db:
            found.append(match(db, name, settings.matching[name]))
    engine.load("scratch.found_pairs", pa.concat_tables(found))
    return "select * from scratch.found_pairs"
