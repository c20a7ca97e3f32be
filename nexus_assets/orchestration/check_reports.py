"""Tell Dagster what the checks counted."""

from collections.abc import Collection, Iterable, Iterator, Mapping

import dagster as dg
from duckdb import DuckDBPyConnection

from nexus_assets.engines.access import reader_of
from nexus_assets.orchestration.specs import HOLD_CHECK, WARNING_CHECK, Loaded, checked_steps
from nexus_assets.runtime.asset_states import AssetState, sum_up
from nexus_assets.runtime.checks import CheckResult, check_whole
from nexus_assets.runtime.ledger import Entry

_COVERAGE = {
    "all": "every row",
    "changed": "the rows that the run could have changed",
    "sample": "a sample of the rows that the run could have changed; execute the check alone for every row",
}


def recorded_results(loaded: Loaded, states: Mapping[str, AssetState]) -> Iterator[dg.AssetCheckResult]:
    """The results that the ledger has."""
    for name, state in states.items():
        yield from (_result(loaded.names.key(name), check) for check in state.checks)


def measured_results(
    loaded: Loaded, db: DuckDBPyConnection, chosen: Collection[dg.AssetCheckKey]
) -> Iterator[dg.AssetCheckResult]:
    """Check every published row of the assets that some checks belong to."""
    reader = reader_of(db)
    for name, asset in loaded.assets.items():
        key = loaded.names.key(name)
        if any(check.asset_key == key for check in chosen):
            own = _until_the_schema_fails(check_whole(reader, asset.model))
            beneath = (_until_the_schema_fails(check_whole(reader, step)) for step in checked_steps(asset))
            summed = sum_up(check for checks in beneath for check in checks)
            yield from (_result(key, check) for check in (*own, summed) if check)


def warning_results(loaded: Loaded, warnings: Mapping[str, Mapping[str, int]]) -> Iterator[dg.AssetCheckResult]:
    for name, causes in warnings.items():
        yield dg.AssetCheckResult(
            passed=not causes,
            asset_key=loaded.names.key(name),
            check_name=WARNING_CHECK,
            severity=dg.AssetCheckSeverity.WARN,
            metadata={"rows": sum(causes.values()), **causes},
        )


def hold_result(loaded: Loaded, entry: Entry) -> dg.AssetCheckResult:
    """What a run changed or would have, and for each limit how far its worst file, source or type went past it."""
    counts: dict[str, int] = {}
    for hold in sorted(entry.holds, key=lambda hold: hold.count / hold.total):
        counts |= {hold.rule: hold.count, f"{hold.rule} out of": hold.total}
    changes = entry.changes
    return dg.AssetCheckResult(
        passed=entry.outcome != "held",
        asset_key=loaded.names.key("entities"),
        check_name=HOLD_CHECK,
        description="\n".join(entry.hold_lines()) or None,
        metadata={**counts, "changes": "\n".join(changes.lines()), "causes": "\n".join(changes.cause_lines())},
    )


def _until_the_schema_fails(checks: Iterable[CheckResult]) -> Iterator[CheckResult]:
    for check in checks:
        yield check
        if check.name == "schema" and check.failures:
            return


def _result(key: dg.AssetKey, check: CheckResult) -> dg.AssetCheckResult:
    counted: dict[str, int | str] = {"rows checked": check.checked, "coverage": _COVERAGE[check.coverage]}
    return dg.AssetCheckResult(
        passed=not check.failures,
        asset_key=key,
        check_name=check.name,
        description=check.problem or None,
        metadata={
            **({"columns checked": check.checked} if check.name == "schema" else counted),
            "failures": check.failures,
        },
    )
