from dataclasses import replace
from pathlib import Path

import dagster as dg
import pytest

from nexus_assets.compiler.lineage import lineage
from nexus_assets.config.project import load_project
from nexus_assets.engines.access import open_results
from nexus_assets.errors import NexusError
from nexus_assets.orchestration import counts
from nexus_assets.orchestration.console import without_values
from nexus_assets.orchestration.loading import load_definitions
from nexus_assets.runtime import build
from nexus_assets.runtime.loading import load_graph
from nexus_assets_tests.projects import Folder, record


def materialize(folder, selection, first="person", last="group", extra=()):
    defs = load_definitions(folder.root)
    return dg.materialize(
        [*defs.assets, *extra],
        selection=selection,
        resources=defs.resources,
        tags={"dagster/asset_partition_range_start": first, "dagster/asset_partition_range_end": last},
        run_config={"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
        raise_on_error=False,
    )


def materialized(result):
    events = (event.materialization for event in result.get_asset_materialization_events())
    return {(each.asset_key.to_user_string(), each.partition): each.metadata for each in events}


def checks(result):
    return {(each.asset_key.to_user_string(), each.check_name): each for each in result.get_asset_check_evaluations()}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("assets"))
    folder.put(record("email:ann@x.org", "user_id:null"), record("email:bob@x.org"), record("domain:x.org"))
    folder.result = materialize(folder, None)
    return folder


def test_selecting_everything_fills_every_partition_and_runs_every_check(built):
    [assets] = load_definitions(built.root).assets
    names = {key.to_user_string() for key in assets.keys}

    assert materialized(built.result).keys() == {(name, kind) for name in names for kind in ("person", "group")}
    assert len(checks(built.result)) == len(assets.check_keys)
    assert [key for key, check in checks(built.result).items() if not check.passed] == [("rejected_rows", "is_empty")]


def test_rejected_rows_are_a_warning_with_counts(built):
    warning = checks(built.result)["rejected_rows", "is_empty"]

    assert built.result.success
    assert warning.severity == dg.AssetCheckSeverity.WARN
    assert {name: count.value for name, count in warning.metadata.items()} == {"rows": 1, "placeholder": 1}


def test_rows_are_counted_by_partition(built):
    metadata = materialized(built.result)["entities", "person"]

    assert (metadata["dagster/partition_row_count"].value, metadata["dagster/row_count"].value) == (2, 3)


def test_a_view_over_many_rows_is_described_by_those_rows(built, monkeypatch):
    monkeypatch.setattr(counts, "MAX_ROWS_UNDER_COUNTED_VIEW", 2)
    project = load_project(built.root)
    asset = lineage(load_graph(project), ["person", "group"])["source_entity_identifiers"]
    with open_results(project) as db:
        metadata = counts.Counter(db).describe(asset, ["person"])["person"]

    assert metadata["rows stored in work.identifier_rows"] == 3
    assert "dagster/row_count" not in metadata


def test_the_manuals_own_asset_reads_the_results(built, monkeypatch):
    monkeypatch.setenv("NEXUS_PROJECT", str(built.root))
    page = Path(__file__).parents[2] / "docs/dagster.md"
    example = {}
    exec(page.read_text(encoding="utf-8").split("```python")[1].split("```")[0], example)

    result = materialize(built, "head_count", extra=[example["head_count"]])

    assert materialized(result)["head_count", None]["people"].value == 2


def test_a_backwards_range_fails(built):
    result = materialize(built, "entities", "group", "person")

    assert "runs backwards" in result.get_step_failure_events()[0].step_failure_data.error.message


def test_a_partition_limits_new_data_and_new_people_leave_groups_alone(project):
    project.put(record("email:ann@x.org"), record("domain:x.org")).build()
    project.put(record("email:bob@x.org"), record("domain:y.org"), file="2")

    reported = materialized(materialize(project, "relationships", "person", "person"))

    assert project.groups() == ["domain:x.org", "email:ann@x.org", "email:bob@x.org"]
    assert {("entities", "person"), ("resolved_person_identifiers", "person")} <= reported.keys()
    assert not any(name == "resolved_group_identifiers" or kind == "group" for name, kind in reported)


def test_a_failed_check_is_shown_on_the_view_above_it_and_publishes_nothing(project, monkeypatch):
    project.put(record("email:ann@x.org"), record("email:bob@x.org"))
    graph = dict(load_graph(load_project()))
    graph["work.identifiers"] = replace(graph["work.identifiers"], unique=("identifier_type",))
    monkeypatch.setattr(build, "load_graph", lambda project: graph)

    result = materialize(project, "entities")

    assert not result.success
    assert not materialized(result)
    assert "values of identifier_type repeat" in checks(result)["entity_identifiers", "unique"].description
    assert not any(check.passed for check in checks(result).values())
    assert not (project.root / "nexus.duckdb").exists()


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        ("a.csv: the file is empty; it needs a header", "a.csv: the file is empty; it needs a header"),
        ("a.csv: no column 'Email'. Did you mean 'Ann Lee'?", "a.csv: no column 'Email'. Did you mean …"),
        ("m.sql: Invalid Input Error: Ann Lee", "m.sql: Invalid Input Error …"),
        ("a.ics: not valid iCalendar (Ann Lee)", "a.ics: not valid iCalendar …"),
        ("a.csv, line 2: the file's row is bad\nAnn,Lee", "a.csv, line 2: the file's row is bad …"),
        ("overrides.csv: both ann@x.org and", "overrides.csv: both …"),
        ("overrides.csv: both +1 202 555 0100 and", "overrides.csv: both …"),
        ('no such entity "Ann: Lee"', "no such entity …"),
    ],
)
def test_dagster_is_told_an_errors_place_and_cause_alone(message, kept):
    assert without_values(NexusError(message), known='{"email": "Email"}') == kept
