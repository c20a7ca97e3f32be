"""A model that breaks its declaration stops the run, and every declaration is true of the demo."""

from dataclasses import replace

import pytest

from nexus_assets.compiler import graph
from nexus_assets.errors import NexusError
from nexus_assets.packaged import packaged
from nexus_assets.runtime.checks import CheckError
from nexus_assets_tests.projects import record, trait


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
    models = [replace(m, sql=damage.format(m.sql)) if m.name == name else m for m in graph.packaged_models()]
    monkeypatch.setattr(graph, "packaged_models", lambda: models)
    with pytest.raises(CheckError, match=rf"^sql/.*\.sql: .*{message}") as failure:
        project.put(record("user_id:1"), trait("user_id:2", "name", "Ann")).build()
    assert (failure.value.model, failure.value.result.name) == (name, check)
    assert not (project.root / "nexus.duckdb").exists()


def test_a_record_past_the_limit_is_refused_with_its_file(project):
    project.put(record(*(f"anonymous_id:c{number}" for number in range(10_001))))
    with pytest.raises(NexusError, match=r"app/entity_identifiers/1\.csv: one record names more than 10,000"):
        project.build()


def test_every_result_table_of_the_demo_has_its_declared_columns_and_key(project):
    project.copy_unbuilt(packaged("data")).build()
    models = [model for model in project.outcome.graph.values() if model.is_public and model.is_packaged]
    with project.connect() as db:
        for model in models:
            found = db.sql(f"from {model.name}").columns
            assert found[: len(model.columns)] == [column.name for column in model.columns], model.name
            repeats = db.sql(f"select count(*) from {model.name} group by {', '.join(model.key)} having count(*) > 1")
            assert repeats.fetchall() == [], model.name
