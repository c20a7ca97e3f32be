"""A real Dagster instance, and what its UI would show of a project."""

import dagster as dg
from dagster._core.definitions.data_version import CachingStaleStatusResolver
from dagster._core.loader import LoadingContextForTest

from nexus_assets.orchestration.loading import load_definitions

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


class Deployment:
    def __init__(self, folder, instance):
        self.folder, self.instance = folder, instance
        self.reload()

    def reload(self, *others):
        self.defs = dg.Definitions.merge(load_definitions(self.folder.root), *others)
        [self.nexus, *_] = self.defs.assets
        self.types = self.nexus.partitions_def.get_partition_keys()
        return self

    def run(self, selection=None, *partitions, tags=None, config=None):
        """A run of some assets or checks: by default of all, and over every partition."""
        first, last = (partitions or self.types)[0], (partitions or self.types)[-1]
        over_range = {"dagster/asset_partition_range_start": first, "dagster/asset_partition_range_end": last}
        return dg.materialize(
            self.defs.assets,
            selection=selection,
            resources=self.defs.resources,
            instance=self.instance,
            tags=over_range if tags is None else tags,
            run_config=QUIET | (config or {}),
            raise_on_error=False,
        )

    def amiss(self):
        """Each partition that is failed, stale or missing, and each blocking check that has not passed."""
        graph = self.defs.resolve_asset_graph()
        resolver = CachingStaleStatusResolver(self.instance, graph, LoadingContextForTest(self.instance))
        found = {}
        for key in self.nexus.keys:
            statuses = self.instance.get_status_by_partition(key, self.types, self.nexus.partitions_def)
            for name in self.types:
                has_failed = statuses[name] and statuses[name].name == "FAILED"
                found[key.to_user_string(), name] = "FAILED" if has_failed else resolver.get_status(key, name).name
        checks = [check.key for check in self.nexus.check_specs if check.blocking]
        latest = self.instance.event_log_storage.get_latest_asset_check_execution_by_key(checks)
        for key in checks:
            found[key.asset_key.to_user_string(), key.name] = latest[key].status.name if key in latest else "MISSING"
        return {name: status for name, status in found.items() if status not in ("FRESH", "SUCCEEDED")}

    def metadata(self, asset, partition):
        chosen = dg.AssetRecordsFilter(dg.AssetKey.from_user_string(asset), asset_partitions=[partition])
        [record] = self.instance.fetch_materializations(chosen, limit=1).records
        return {name: each.value for name, each in record.asset_materialization.metadata.items()}

    def log(self, result):
        return [entry.user_message for entry in self.instance.all_logs(result.run_id) if not entry.dagster_event]


def materialized(result):
    events = (event.materialization for event in result.get_asset_materialization_events())
    return {(each.asset_key.to_user_string(), each.partition) for each in events}


def checks(result):
    return {(each.asset_key.to_user_string(), each.check_name): each for each in result.get_asset_check_evaluations()}


def failure(result):
    return result.get_step_failure_events()[0].step_failure_data.error.message
