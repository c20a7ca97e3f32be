"""A model that breaks its declaration stops the run, and every declaration is true of the demo."""

from dataclasses import replace

import pytest

from nexus_assets.compiler import graph
from nexus_assets.config.project import load_project
from nexus_assets.errors import NexusError
from nexus_assets.packaged import packaged
from nexus_assets.runtime import checks
from nexus_assets.runtime.checks import CheckError
from nexus_assets.runtime.ledger import unpublished_entry
from nexus_assets_tests.projects import declaration, record, trait

RESULTS = [model for model in graph.packaged_models() if model.is_public]
DOUBLED = "select broken.* from ({}) as broken, range(2)"


def damage_model(monkeypatch, name, damage):
    models = [replace(m, sql=damage.format(m.sql)) if m.name == name else m for m in graph.packaged_models()]
    monkeypatch.setattr(graph, "packaged_models", lambda: models)


@pytest.mark.slow
@pytest.mark.parametrize("model", RESULTS, ids=lambda model: model.name)
def test_two_rows_with_one_key_fail_that_tables_own_check(project, monkeypatch, model):
    # A pivot makes one row of any two that are alike in all else, so these differ outside the key.
    column = "range::varchar as entity_state_id" if model.pivot else f"null as {model.key[0]}"
    damage_model(monkeypatch, model.name, f"select * from ({{}}) union all by name select {column} from range(2)")
    with pytest.raises(CheckError):
        project.configure(entity_types=["person"]).build()
    [(name, state)] = unpublished_entry(load_project()).assets.items()
    assert (name, [(each.name, each.failures) for each in state.checks]) == (
        model.name.replace("{type}", "person"),
        [("unique", 1)],
    )
    assert not (project.root / "nexus.duckdb").exists()


def test_a_large_view_is_checked_on_the_rows_that_a_run_reached(project, monkeypatch):
    def member(number):
        return record(f"user_id:{number}", event=f"e{number}") + declaration(f"user_id:{number}", "group_id:g", "in")

    def unique(name):
        [check] = (each for each in project.outcome.entry.assets[name].checks if each.name == "unique")
        return check.checked, check.coverage

    monkeypatch.setattr(checks, "MOST_ROWS_UNDER_WHOLE_VIEW", 5)
    monkeypatch.setattr(checks, "MOST_ROWS_UNDER_PART", 3)
    project.put(*map(member, range(1, 9))).build()
    assert [unique("entity_participants"), unique("entities")] == [(4, "sample"), (9, "all")]

    project.put(record("user_id:20", "email:a@x.org", event="e20"), file="2").build()
    assert [unique("entity_identifiers"), unique("entity_participants")] == [(2, "changed"), (1, "changed")]
    assert project.outcome.entry.assets["entity_participants"].rows is None

    damage_model(monkeypatch, "relationships", DOUBLED)
    with pytest.raises(CheckError, match="failed on relationships: 4 values of"):
        project.put(member(9), file="3").build()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "damage", "check", "message"),
    [
        ("entities", "select * exclude (title) from ({})", "schema", "no column title"),
        ("entities", "select * replace (1 as name) from ({})", "schema", "name is integer, not varchar"),
        ("entities", "select broken.* from ({}) as broken, range(2)", "unique", "repeat"),
        ("work.live_entities", "select * replace ('same' as entity_id) from ({})", "unique", "entity_id repeat"),
        ("work.winning_traits", "select * replace (-entity_key as entity_key) from ({})", "references", "nowhere"),
    ],
)
def test_a_broken_model_fails_its_check_and_publishes_nothing(project, monkeypatch, name, damage, check, message):
    damage_model(monkeypatch, name, damage)
    with pytest.raises(CheckError, match=rf"^sql/.*\.sql: .*{message}") as failure:
        project.put(record("user_id:1"), trait("user_id:2", "name", "Ann")).build()
    assert (failure.value.model.name, failure.value.result.name) == (name, check)
    assert not (project.root / "nexus.duckdb").exists()


def test_a_record_past_the_limit_is_refused_with_its_file(project):
    project.put(record(*(f"anonymous_id:c{number}" for number in range(10_001))))
    with pytest.raises(NexusError, match=r"app/entity_identifiers/1\.csv: one record names more than 10,000"):
        project.build()


@pytest.mark.slow
def test_every_result_table_of_the_demo_has_its_declared_columns_and_key(project):
    project.copy_unbuilt(packaged("data")).build()
    models = [model for model in project.outcome.graph.values() if model.is_public and model.is_packaged]
    with project.connect() as db:
        for model in models:
            found = db.sql(f"from {model.name}").columns
            assert found[: len(model.columns)] == [column.name for column in model.columns], model.name
            repeats = db.sql(f"select count(*) from {model.name} group by {', '.join(model.key)} having count(*) > 1")
            assert repeats.fetchall() == [], model.name
