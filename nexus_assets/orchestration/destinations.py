"""Each destination as an asset of its own, so that one that fails leaves the results and the others green."""

import dagster as dg

from nexus_assets.config.databases import Destination
from nexus_assets.config.project import load_project
from nexus_assets.errors import NexusError
from nexus_assets.fingerprints import fingerprint
from nexus_assets.orchestration.console import safe_message, show
from nexus_assets.orchestration.specs import Loaded


def destination_assets(loaded: Loaded) -> list[dg.AssetsDefinition]:
    return [_asset(loaded, destination) for destination in loaded.project.settings.destinations]


def _asset(loaded: Loaded, destination: Destination) -> dg.AssetsDefinition:
    names = loaded.names
    # The job builds by selecting `entities`, so only depending on that makes a destination wait for the build.
    tables = {"entities", *(table.removeprefix("nexus_") for table in destination.tables)} & loaded.specs.keys()
    place = f"the database `{destination.database}`" if destination.database else "Parquet files"

    spec = dg.AssetSpec(
        names.key(f"destinations.{destination.name}"),
        deps=[names.key(table) for table in sorted(tables)],
        description=f"A copy of {', '.join(f'`{table}`' for table in destination.tables)} in {place}.",
        group_name=names.of("destinations"),
        code_version=fingerprint(destination.model_dump_json()),
    )

    @dg.multi_asset(
        name=names.of(f"deliver_{destination.name}"),
        specs=[spec],
        partitions_def=loaded.partitions,
        backfill_policy=dg.BackfillPolicy.single_run(),
    )
    def delivery(context: dg.AssetExecutionContext) -> dg.MaterializeResult[None]:
        try:
            return _deliver(context, loaded, destination.name)
        except Exception as error:
            show(error)
            cause = safe_message(error)
        # Raised out here, since Dagster would also store the error that was being handled.
        raise dg.Failure(f"{cause}\n\nThe whole message is on the console, and `nexus deliver` shows it again.")

    return delivery


def _deliver(context: dg.AssetExecutionContext, loaded: Loaded, name: str) -> dg.MaterializeResult[None]:
    # The database libraries are slow to import.
    from nexus_assets.delivery import deliver

    project = load_project(loaded.project.root)
    destination = next((each for each in project.settings.destinations if each.name == name), None)
    if destination is None:
        raise NexusError(f"the destination {name} is gone. Reload Dagster's definitions.", place="nexus.yaml")
    tables = deliver(project, destination)
    for each in tables:
        context.log.info(f"{name}, {each.table}: rows written: {each.written:,}, removed: {each.removed:,}.")
    return dg.MaterializeResult(
        metadata={
            "dagster/row_count": sum(each.rows for each in tables),
            "rows written": sum(each.written for each in tables),
            "rows removed": sum(each.removed for each in tables),
        }
    )
