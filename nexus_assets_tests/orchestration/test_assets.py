"""What Dagster shows after each of a sequence of runs."""

from pathlib import Path

import dagster as dg
import duckdb
import pytest

from nexus_assets.orchestration.loading import load_definitions
from nexus_assets_tests.orchestration.deployment import checks, failure, materialized
from nexus_assets_tests.projects import declaration, record
from nexus_assets_tests.runtime.test_checks import DOUBLED, damage_model


def counted(check):
    return {name: each.value for name, each in check.metadata.items()}


def test_a_run_fills_every_partition_and_its_checks_say_what_they_counted(deployment):
    result = deployment.run()

    assert deployment.amiss() == {}
    assert len(checks(result)) == len(deployment.nexus.check_keys)
    assert counted(checks(result)["entity_identifiers", "unique"]) == {
        "rows checked": 3,
        "coverage": "every row",
        "failures": 0,
    }
    [warning] = (check for check in checks(result).values() if not check.passed)
    assert (warning.severity, counted(warning)) == (dg.AssetCheckSeverity.WARN, {"rows": 1, "placeholder": 1})
    metadata = deployment.metadata("entities", "person")
    assert (metadata["dagster/partition_row_count"], metadata["dagster/row_count"]) == (2, 3)
    assert "runs backwards" in failure(deployment.run("entities", "group", "person"))


@pytest.mark.slow
def test_builds_made_without_dagster_are_reported_by_its_next_run_and_only_once(project, deployment):
    project.build()
    deployment.run("entities")
    assert deployment.amiss() == {}

    project.put(record("email:cy@x.org"), file="2").build()
    assert ("resolved_entity_identifiers", "person") in materialized(deployment.run("entities"))
    assert deployment.metadata("entity_identifiers_to_entity_id", "person")["dagster/partition_row_count"] == 3
    assert materialized(deployment.run("entities")) == {("entities", "person"), ("entities", "group")}
    assert deployment.amiss() == {}


@pytest.mark.slow
def test_a_type_that_is_left_out_shows_as_waiting_if_it_has_changes(project, deployment):
    project.configure(entity_types=["person", "group", "task"])
    deployment.reload().run()
    project.put(declaration("email:cy@x.org", "task/key:T-1", "assignment"), file="2")

    result = deployment.run("entities", "person")
    assert deployment.amiss()["entities", "task"] == "STALE"
    assert {partition for _, partition in deployment.amiss()} == {"task"}
    assert "Changes are waiting for a run of: task." in deployment.log(result)

    deployment.run("entities", "task")
    assert deployment.amiss() == {}


@pytest.mark.slow
def test_a_failed_run_is_red_until_the_fault_is_mended_even_if_nothing_then_changes(project, deployment):
    deployment.run()
    project.write("app/entity_identifiers/Priya's workers (1).csv", "name,phone\nAnn Lee,555 0100\n")

    message = failure(deployment.run())
    assert "app/entity_identifiers/Priya's workers (1).csv" in message
    assert "entity_type" in message
    assert "Ann Lee" not in message
    assert deployment.amiss()["events", "group"] == "FAILED"

    (project.root / "app/entity_identifiers/Priya's workers (1).csv").unlink()
    assert "Up to date." in deployment.log(deployment.run("entities"))
    assert deployment.amiss() == {}


@pytest.mark.slow
def test_a_view_with_each_row_twice_fails_its_check_and_nothing_is_published(project, deployment, monkeypatch):
    deployment.run()
    project.put(declaration("email:ann@x.org", "domain:x.org", "membership"), file="2")
    with monkeypatch.context() as patch:
        damage_model(patch, "relationships", DOUBLED)
        result = deployment.run("entities")

    assert not materialized(result)
    assert checks(result)["relationships", "unique"].description == "1 values of (relationship_id) repeat"
    assert deployment.amiss()["relationships", "unique"] == "FAILED"
    assert project.value("select count(*) from relationships") == 0

    deployment.run("entities")
    assert deployment.amiss() == {}


def test_a_broken_working_table_or_model_is_named(project, deployment, monkeypatch):
    with monkeypatch.context() as patch:
        damage_model(patch, "work.sightings", DOUBLED)
        found = checks(deployment.run("entities"))["resolved_person_identifiers", "working_tables"]
    assert found.description.startswith("work.sightings: 3 values of")

    project.write("models/typo.sql", "select entity_idd from resolved_entity_identifiers")
    assert 'models/typo.sql, line 1: Binder Error: Referenced column "entity_idd"' in failure(
        deployment.run("entities")
    )


def test_checks_alone_measure_the_published_rows_and_build_nothing(project, deployment):
    project.build().put(record("email:cy@x.org"), file="2")
    selection = dg.AssetSelection.checks_for_assets("entities")

    result = deployment.run(selection, tags={})
    assert (result.success, materialized(result)) == (True, set())
    assert counted(checks(result)["entities", "unique"])["rows checked"] == 3
    assert {name for _, name in checks(result)} == {"schema", "unique", "working_tables", "not_held"}

    with duckdb.connect(project.root / "nexus.duckdb") as db:
        db.execute("insert into entities from entities")
    assert counted(checks(deployment.run(selection, tags={}))["entities", "unique"])["failures"] == 3


@pytest.mark.slow
def test_an_edited_model_and_a_new_upstream_version_show_as_stale_until_a_run(project, deployment):
    @dg.asset(key=["fivetran", "users"])
    def users():
        return dg.MaterializeResult()

    project.write("people.csv", "email\ncy@x.org\n").write("models/one.sql", "select 1 as one")
    mapping = {"files": "people.csv", "entities": {"p": {"type": "person", "identifiers": {"email": "email"}}}}
    project.configure(sources=[{"name": "our app", "deps": ["fivetran/users"], "mappings": [mapping]}])
    deployment.reload(dg.Definitions([users])).run()
    assert deployment.amiss() == {}

    project.write("models/one.sql", "select 2 as one")
    deployment.reload(dg.Definitions([users.map_asset_specs(lambda spec: spec.replace_attributes(code_version="2"))]))
    deployment.run("fivetran/users", tags={})
    assert {name for name, _ in deployment.amiss()} == {"one", "sources/our_app"}
    deployment.run("entities")
    assert deployment.amiss() == {}


def test_the_manuals_own_asset_reads_the_results(deployment):
    page = Path(__file__).parents[2] / "docs/dagster.md"
    example = {}
    exec(page.read_text(encoding="utf-8").split("```python")[1].split("```")[0], example)

    result = deployment.reload(dg.Definitions([example["head_count"]])).run(["entities", "head_count"])

    assert result.asset_materializations_for_node("head_count")[0].metadata["people"].value == 2


def test_a_prefix_goes_in_front_of_every_name(project):
    plain, prefixed = load_definitions(), load_definitions(key_prefix=["eu", "shop"])
    dg.Definitions.validate_loadable(dg.Definitions.merge(plain, prefixed))

    assert prefixed.assets[0].keys == {key.with_prefix(["eu", "shop"]) for key in plain.assets[0].keys}
    names = [each.name for each in (*prefixed.jobs, *prefixed.sensors, *prefixed.schedules)]
    assert [*names, *prefixed.resources] == ["eu_shop_build", "eu_shop_changed_files", "eu_shop_daily", "eu_shop_nexus"]
