"""One call of dbt on the working copy."""

from collections.abc import Collection
from dataclasses import astuple, dataclass

import duckdb

from nexus_assets.compiler.config_tables import select_rows
from nexus_assets.compiler.dbt.nodes import Json, Node
from nexus_assets.compiler.dbt.stages import DbtCall, DbtCleanup
from nexus_assets.compiler.plan import Plan
from nexus_assets.engines.protocol import Engine
from nexus_assets.errors import NexusError
from nexus_assets.prose import counted
from nexus_assets.runtime.dbt.workspace import open_workspace

_RESULT_COLUMNS = {"unique_id": "varchar", "status": "varchar", "failures": "bigint"}


@dataclass(frozen=True)
class Verdict:
    """What came of one dbt test."""

    unique_id: str
    status: str
    failures: int | None


class DbtError(NexusError):
    """A dbt model or test failed, so nothing is published."""

    def __init__(self, problems: list[NexusError], verdicts: Collection[Verdict]) -> None:
        causes = "\n".join(f"{each.place}: {each.cause}" for each in problems)
        super().__init__(causes, values=[value for each in problems for value in each.values])
        self.verdicts = verdicts


def call_dbt(engine: Engine, plan: Plan, call: DbtCall) -> None:
    """Build the members that are stale, and keep the tests' results in the call's table."""
    chosen = {
        node.unique_id: node
        for node in call.members
        if node.name in call.always or plan.is_full or plan.is_redefined(node.name)
    }
    results: list[Json] = []
    if chosen:
        with engine.handed_over() as database:
            results = open_workspace(plan.project).build(database, [node.selector for node in chosen.values()])
            with duckdb.connect(database) as db:
                db.execute("drop schema if exists dbt_test_failures cascade")
    verdicts = [
        Verdict(each["unique_id"], each["status"], each["failures"])
        for each in results
        if each["unique_id"] in chosen and chosen[each["unique_id"]].is_test and each["status"] != "skipped"
    ]
    if failed := [each for each in results if each["status"] in ("error", "fail")]:
        raise DbtError([_problem(call, chosen.get(each["unique_id"]), each) for each in failed], verdicts)
    if missed := chosen.keys() - {each["unique_id"] for each in results}:
        raise NexusError("dbt did not run it. If it has just changed, build again.", place=chosen[min(missed)].file)
    engine.create_table(call.name, select_rows(_RESULT_COLUMNS, map(astuple, verdicts)))


def empty_copies(engine: Engine, cleanup: DbtCleanup) -> None:
    if cleanup.copies:
        engine.forget()
    for table in cleanup.copies:
        engine.create_table("scratch.no_rows", f"select * from {table} where false")
        engine.create_table(table, "select * from scratch.no_rows")
    engine.create_table(cleanup.name, f"select {len(cleanup.copies)} as table_count")


def _problem(call: DbtCall, node: Node | None, result: Json) -> NexusError:
    name, place = result["unique_id"].split(".")[2], node.file if node else call.file
    if node and node.kind == "test" and result["status"] == "fail":
        return NexusError(f"the dbt test {name} failed on {counted(result['failures'], 'row')}.", place=place)
    return NexusError(f"dbt failed in {name}: {{}}", place=place, values=[result["message"]])
