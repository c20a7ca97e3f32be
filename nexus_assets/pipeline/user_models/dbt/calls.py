"""One call of dbt on the working copy."""

from collections.abc import Collection
from dataclasses import astuple, dataclass
from typing import TYPE_CHECKING

from nexus_assets.engines.protocol import Engine
from nexus_assets.errors import NexusError
from nexus_assets.pipeline.rule_tables import select_rows
from nexus_assets.pipeline.user_models.dbt.nodes import Node
from nexus_assets.pipeline.user_models.dbt.workspace import Json, Workspace

if TYPE_CHECKING:
    from nexus_assets.pipeline.runs import Run

_RESULT_COLUMNS = {"unique_id": "varchar", "status": "varchar", "failures": "bigint"}


@dataclass(frozen=True)
class Verdict:
    """What came of one dbt test."""

    unique_id: str
    status: str
    failures: int | None


class DbtError(NexusError):
    """A dbt model or test failed, so nothing is published."""

    def __init__(self, message: str, verdicts: Collection[Verdict]) -> None:
        super().__init__(message)
        self.verdicts = verdicts


def call_dbt(
    workspace: Workspace, stage: str, members: Collection[Node], always: Collection[str], engine: Engine, run: "Run"
) -> None:
    """Build the members that are stale or named in `always`, and keep the tests' results in the table `stage`."""
    from nexus_assets.engines.duckdb.engine import DuckEngine

    if not isinstance(engine, DuckEngine):
        raise NexusError("nexus.yaml: dbt works with the DuckDB engine only")
    chosen = {
        node.unique_id: node
        for node in members
        if node.name in always or run.is_full or run.fingerprints[node.name] != run.last.fingerprints.get(node.name)
    }
    results: list[Json] = []
    if chosen:
        with engine.handed_over() as database:
            results = workspace.build(database, [node.selector for node in chosen.values()])
    verdicts = [
        Verdict(each["unique_id"], each["status"], each["failures"])
        for each in results
        if each["unique_id"] in chosen and chosen[each["unique_id"]].is_test and each["status"] != "skipped"
    ]
    failed = [_problem(workspace, chosen, each) for each in results if each["status"] in ("error", "fail")]
    if failed:
        raise DbtError("\n".join(failed), verdicts)
    if missed := chosen.keys() - {each["unique_id"] for each in results}:
        raise NexusError(f"{chosen[min(missed)].file}: dbt did not run it. If it has just changed, build again.")
    engine.db.execute("drop schema if exists dbt_test_failures cascade")
    engine.create_table(stage, select_rows(_RESULT_COLUMNS, map(astuple, verdicts)))


def _problem(workspace: Workspace, chosen: dict[str, Node], result: Json) -> str:
    name = result["unique_id"].split(".")[2]
    node = chosen.get(result["unique_id"])
    place = node.file if node else workspace.files.place
    if node and node.kind == "test" and result["status"] == "fail":
        return f"{place}: the dbt test {name} failed on {result['failures']:,} row{'s' * (result['failures'] != 1)}."
    return f"{place}: dbt failed in {name}: {result['message']}"
