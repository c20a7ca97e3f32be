"""Bring Dagster up to date with the ledger, whoever built: versions, counts and check results, and never a value."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import cast

import dagster as dg
from duckdb import DuckDBPyConnection

from nexus_assets.engines.describing import describe
from nexus_assets.fingerprints import fingerprint
from nexus_assets.orchestration.specs import Loaded, column_schema
from nexus_assets.quoting import quote
from nexus_assets.runtime.asset_states import AssetState
from nexus_assets.runtime.ledger import Entry

Event = dg.MaterializeResult[None] | dg.AssetMaterialization | dg.AssetCheckResult | dg.AssetCheckEvaluation

_Latest = Callable[[dg.AssetKey], dg.EventLogRecord | None]

_STATE_TAG = "nexus/state"
_DATA_VERSION_TAG = "dagster/data_version"


@dataclass(frozen=True)
class Report:
    """The events of one run. They cover what was selected, and whatever else Dagster has out of date."""

    context: dg.AssetExecutionContext
    loaded: Loaded

    def sync(self, db: DuckDBPyConnection, entry: Entry, checks: Iterable[dg.AssetCheckResult]) -> Iterator[Event]:
        # Parents come first, so a parent's latest record is final by the time that anything asks for it.
        reported, latest = set(), cache(self.context.instance.get_latest_data_version_record)
        for name, spec in self.loaded.specs.items():
            if state := entry.assets.get(name):
                tags = self._tags(spec, state, latest)
                if spec.key in self.context.selected_asset_keys or not self._is_up_to_date(spec.key, tags[_STATE_TAG]):
                    reported.add(spec.key)
                    yield from self._materializations(db, name, state, tags)

        keys = [check.key for checks in self.loaded.checks.values() for check in checks]
        known = self.context.instance.event_log_storage.get_latest_asset_check_execution_by_key(keys)
        for result in checks:
            key = _check_key(result)
            last = known[key].evaluation if key in known and known[key].status.value != "PLANNED" else None
            if (
                key.asset_key in reported
                or last is None
                or (last.passed, last.metadata) != (result.passed, result.metadata)
            ):
                yield from self.checks([result])

    def checks(self, results: Iterable[dg.AssetCheckResult]) -> Iterator[Event]:
        """A step may give results for its selected checks alone. The others' go straight into the log."""
        specs = {check.key: check for checks in self.loaded.checks.values() for check in checks}
        for result in results:
            key = _check_key(result)
            if key in self.context.selected_asset_check_keys:
                yield result
            elif key in specs:
                yield dg.AssetCheckEvaluation(
                    key.asset_key,
                    key.name,
                    result.passed,
                    result.metadata,
                    severity=result.severity,
                    description=result.description,
                    blocking=specs[key].blocking,
                )

    def _tags(self, spec: dg.AssetSpec, state: AssetState, latest: _Latest) -> dict[str, str]:
        """The provenance that Dagster works out staleness from. It records that itself for selected assets alone."""
        tags = {_DATA_VERSION_TAG: state.version, "dagster/code_version": spec.code_version or ""}
        parents = {}
        for key in sorted(dep.asset_key for dep in spec.deps):
            record = latest(key)
            event = record and (record.asset_materialization or record.asset_observation)
            parents[key.to_user_string()] = version = ((event and event.tags) or {}).get(_DATA_VERSION_TAG, "INITIAL")
            tags[f"dagster/input_data_version/{key.to_user_string()}"] = version
            tags[f"dagster/input_event_pointer/{key.to_user_string()}"] = str(record.storage_id) if record else "NULL"
        types = [name for name in self.loaded.project.settings.entity_types if name not in state.waiting_types]
        return tags | {_STATE_TAG: fingerprint(state.version, spec.code_version, parents, types)}

    def _is_up_to_date(self, key: dg.AssetKey, state_tag: str) -> bool:
        """Whether Dagster has this state already, and no run has since set out to build the asset and failed."""
        for record in self.context.instance.get_asset_records([key]):
            if (last := record.asset_entry.last_materialization) and last.asset_materialization:
                is_same = (last.asset_materialization.tags or {}).get(_STATE_TAG) == state_tag
                return is_same and record.asset_entry.last_run_id == last.run_id
        return False

    def _materializations(
        self, db: DuckDBPyConnection, name: str, state: AssetState, tags: dict[str, str]
    ) -> Iterator[Event]:
        """A waiting type's partition is left as it was, and so shows as stale."""
        model, key = self.loaded.assets[name].model, self.loaded.specs[name].key
        shared: dict[str, int | dg.TableSchema] = {}
        if state.inputs is not None:
            shared["files and tables"] = state.inputs
        elif model.has_more_columns or not model.columns:
            shared["dagster/column_schema"] = column_schema(model, describe(db, ".".join(map(quote, name.split(".")))))
        if state.rows is not None:
            shared["dagster/row_count"] = sum(state.rows.values())

        is_selected = key in self.context.selected_asset_keys
        for partition in self.loaded.project.settings.entity_types:
            is_counted = state.rows is not None and model.type_column != "''"
            metadata = shared | (
                {"dagster/partition_row_count": (state.rows or {}).get(partition, 0)} if is_counted else {}
            )
            if is_selected and partition in self.context.partition_keys:
                self.context.add_asset_metadata(metadata, asset_key=key, partition_key=partition)
            elif partition not in state.waiting_types:
                yield dg.AssetMaterialization(key, partition=partition, metadata=metadata, tags=tags)
        if is_selected:
            yield dg.MaterializeResult(asset_key=key, data_version=dg.DataVersion(state.version), tags=tags)


def _check_key(result: dg.AssetCheckResult) -> dg.AssetCheckKey:
    return dg.AssetCheckKey(cast(dg.AssetKey, result.asset_key), cast(str, result.check_name))
