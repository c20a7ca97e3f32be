"""Each call of dbt takes seconds, so most of these tests share one build of the example."""

import json
from pathlib import Path

import pytest

from nexus_assets.config.project import load_project
from nexus_assets.orchestration.dbt import dbt_check_results
from nexus_assets.orchestration.naming import Names
from nexus_assets.orchestration.specs import load_specs
from nexus_assets.runtime.dbt.calls import DbtError
from nexus_assets.runtime.loading import watched_model_files
from nexus_assets_tests.erasure.searching import erased
from nexus_assets_tests.projects import Folder

pytestmark = pytest.mark.slow

EXAMPLE = Path(__file__).parents[2] / "examples" / "dbt"


def dbt_calls(project):
    return (project.root / ".nexus/dbt/logs/dbt.log").read_text().count("Running with dbt")


def own_files(root):
    names = (file.relative_to(root) for file in root.rglob("*") if file.is_file())
    return {name for name in names if name.parts[0] not in (".nexus", ".dagster", "nexus.duckdb")}


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    return Folder(tmp_path_factory.mktemp("dbt")).copy_unbuilt(EXAMPLE).build()


def test_dbt_models_are_source_tables_states_and_computed_traits(example):
    assert example.rows("""
        select name, risk_tier, contact from entities inner join entity_states using (entity_id, entity_type)
        where is_current and entity_type = 'person' order by 1""") == [
        ("Inês Duarte", "low", "engaged"),
        ("Omar Haddad", "high", "engaged"),
        ("Pia Berg", "medium", "engaged"),
        ("Wen Li", "high", "leaving"),
    ]


def test_a_dbt_model_may_read_entities_and_relationships(example):
    assert example.rows("select domain, contact from accounts_at_risk order by 1") == [
        ("fernway.example", "Wen Li"),
        ("tidepool.example", "Omar Haddad"),
    ]


def test_create_nexus_id_is_a_prefix_and_the_md5_of_its_columns(example):
    assert example.value("select count(*) from events where event_id = 'evt_' || md5('m1')") == 1
    expected = "'ct_' || md5(entity_id || '-risk_tier')"
    assert example.value(f"select bool_and(computed_trait_id = {expected}) from churn_computed_traits")


def test_dbt_parses_once_runs_once_a_stage_and_not_at_all_when_nothing_changed(example):
    assert example.build().outcome.steps == ()
    assert dbt_calls(example) == 1 + 3


def test_dbt_writes_nothing_among_the_project_s_files_and_the_sensor_watches_them(example):
    assert own_files(example.root) == own_files(EXAMPLE)
    watched = {file.relative_to(example.root) for file in watched_model_files(load_project(example.root))}
    assert own_files(EXAMPLE) - watched == {Path("nexus.yaml"), Path("README.md")}


def test_dagster_shows_dbt_s_own_lineage_and_its_tests_as_checks(example):
    loaded = load_specs(load_project(example.root), Names(("shop",)))
    parents = {name: {dep.asset_key.path[-1] for dep in spec.deps} for name, spec in loaded.specs.items()}
    assert parents["contact_state"] == {"entity_participants", "events"}
    assert parents["churn_computed_traits"] == {"churn_risk_scores"}
    assert parents["source_entity_identifiers"] == {"gmail"}
    assert "gmail_entity_identifiers" in parents["sources.gmail"]
    results = {
        (each.asset_key, each.check_name): each.passed for each in dbt_check_results(loaded.project, loaded.specs)
    }
    assert list(results.values()) == [True, True]
    assert results.keys() <= {check.key for checks in loaded.checks.values() for check in checks}


def test_a_failed_dbt_test_publishes_nothing(example):
    again = {"message_id": "m1", "sent_at": "2025-06-01T00:00:00Z", "from": {"address": "new@x.example"}, "subject": ""}
    example.write("raw/more.jsonl", json.dumps(again))
    calls = dbt_calls(example)
    try:
        with pytest.raises(
            DbtError, match="the dbt test unique_gmail_messages_base_event_id failed on 1 row"
        ) as caught:
            example.build()
    finally:
        (example.root / "raw/more.jsonl").unlink()
    assert dbt_calls(example) == calls + 1
    assert example.value("select count(*) from gmail_messages_base") == 5
    loaded = load_specs(load_project(example.root), Names())
    assert [each.passed for each in dbt_check_results(loaded.project, loaded.specs, caught.value)] == [False]


def test_an_erased_person_does_not_live_on_in_dbt_s_copy_of_the_raw_rows(project):
    project.write("dbt/dbt_project.yml", "name: shop\nprofile: elsewhere\nmodels: {shop: {+schema: staging}}")
    project.write("dbt/seeds/people.csv", "email\nkept@x.example\nzebedee@y.example\n")
    project.write(
        "dbt/models/ids.sql",
        "select 'person' as entity_type, 'email' as identifier_type, email as identifier_value "
        "from {{ ref('people') }}",
    )
    project.write(
        "dbt/snapshots/snap.sql",
        "{% snapshot snap %}{{ config(unique_key='domain', strategy='check', check_cols='all') }}"
        "select split_part(email, '@', 2) as domain from {{ ref('people') }}{% endsnapshot %}",
    )
    source = {
        "name": "shop",
        "raw": {"people": "dbt/seeds/people.csv"},
        "tables": {"entity_identifiers": {"dbt": "ids"}},
    }
    project.configure(dbt={"project_dir": "dbt"}, sources=[source]).build()
    assert project.value("select count(*) from ids") == 2

    assert "snap: a dbt snapshot" in erased(project, "zebedee@y.example")
    assert project.groups() == ["email:kept@x.example"]
    assert project.value("select count(*) from ids") == 0
    files = [path for path in project.root.rglob("*") if path.is_file() and not path.is_symlink()]
    assert [path for path in files if b"zebedee" in path.read_bytes()] == [project.root / "dbt/seeds/people.csv"]
    assert project.build().outcome.steps == ()
