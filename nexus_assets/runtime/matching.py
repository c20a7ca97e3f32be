"""Run a model of the kind `matching`."""

import pyarrow as pa

from nexus_assets.compiler.config_tables import select_rows
from nexus_assets.compiler.plan import Step
from nexus_assets.config.settings import Settings
from nexus_assets.engines.protocol import Engine


def create_rematches(engine: Engine, settings: Settings, step: Step) -> None:
    """Matches the entity types that the step lists."""
    columns = {column.name: column.sql_type for column in step.model.columns}
    if not (entity_types := engine.rows(step.sql)):
        engine.create_table(step.model.name, select_rows(columns, []))
        return
    from nexus_assets.matching.rounds import TABLES, match

    found = []
    for (name,) in entity_types:
        with engine.workspace(TABLES) as db:
            found.append(match(db, name, settings.matching[name]))
    engine.load(step.model.name, pa.concat_tables(found).select(list(columns)))
