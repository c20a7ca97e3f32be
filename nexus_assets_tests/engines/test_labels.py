"""Labels are stored as ENUMs, and nothing that users see depends on it."""

import duckdb
import pytest

from nexus_assets.engines import formats
from nexus_assets.engines.duckdb import labels
from nexus_assets_tests.engines.spark.awkward import erase
from nexus_assets_tests.projects import declaration, event, record, trait

STORED_TYPE = "select typeof(role) from work.identifier_rows limit 1"


def visit(number, role="visitor", name="visited"):
    return [
        *event(f"e{number}", f"2024-01-{number:02}", name),
        *record(f"user_id:{number}", event=f"e{number}", role=role),
    ]


def roles(project):
    return [role for (role,) in project.rows("select role from entity_participants order by event_id")]


def test_result_tables_give_labels_as_text(project):
    project.put(visit(1), trait("user_id:1", "name", "Ann"), declaration("user_id:1", "group_id:g", "member")).build()
    assert project.value(STORED_TYPE) == "ENUM('<nexus label>', 'visitor')"
    assert project.rows("from duckdb_columns() where data_type like 'ENUM%' and schema_name != 'work'") == []


@pytest.mark.slow
@pytest.mark.parametrize("role", ["admin", "it's \"odd\"), ('", "Zoë\n😀", "visitor ́", "VISITOR", "<nexus label>"])
def test_a_later_file_may_bring_a_new_label(project, role):
    project.put(visit(1)).build().put(visit(2, role), file="2", source="other").build()
    assert roles(project) == ["visitor", role]
    assert project.rows("select primary_source from entities order by first_seen_at") == [("app",), ("other",)]


def test_a_model_keeps_an_enum_of_its_own(project):
    project.write("models/grades.sql", "select 'b'::enum('', 'b', 'a') as role, ['b']::enum('', 'b')[] as roles")
    project.put(visit(1)).build()
    assert project.rows("select typeof(role), roles from grades") == [("ENUM('', 'b', 'a')", ["b"])]


def test_a_label_with_a_null_character_stays_text(project):
    (project.root / "ids").mkdir()
    rows = (
        "select 'e1' event_id, 'person' entity_type, 'k' identifier_type, '7' identifier_value, 'a' || chr(0) \"role\""
    )
    duckdb.sql(rows).write_parquet(str(project.root / "ids/1.parquet"))
    project.configure(sources=[{"name": "web", "tables": {"entity_identifiers": "ids/*.parquet"}}]).build()
    assert roles(project) == ["a\0"]


@pytest.mark.slow
def test_a_kind_with_too_many_values_becomes_text_and_loses_none(project, monkeypatch):
    monkeypatch.setattr(labels, "MOST_LABELS", 5)
    project.put(visit(1, "r1")).build()
    project.put(*(visit(number, f"r{number}") for number in range(2, 9)), file="2").build()
    assert project.value(STORED_TYPE) == "VARCHAR"
    project.put(visit(9, "r9"), file="3").build()
    assert roles(project) == [f"r{number}" for number in range(1, 10)]


@pytest.mark.slow
def test_an_erased_event_leaves_no_label_behind(project):
    project.put(visit(1, "role of Wilhelmina", "call with Wilhelmina"), visit(2), visit(2)).build()
    assert b"Wilhelmina" in (project.root / "nexus.duckdb").read_bytes()
    erase(project, "user_id:1")
    assert b"Wilhelmina" not in (project.root / "nexus.duckdb").read_bytes()
    assert roles(project) == ["visitor"]
    assert project.value(STORED_TYPE).startswith("ENUM")

    project.put(visit(1, "Wilhelmina again", "lunch with Wilhelmina"), visit(3, "guest"), file="2").build()
    assert b"Wilhelmina" not in (project.root / "nexus.duckdb").read_bytes()
    assert roles(project) == ["visitor", "guest"]


def test_a_redacted_name_is_a_new_label(project):
    project.put(visit(1, name="call ann@x.org"), record("email:ann@x.org"), visit(2)).build()
    erase(project, "email:ann@x.org")
    assert b"ann@x.org" not in (project.root / "nexus.duckdb").read_bytes()
    assert project.rows("select event_name from events order by 1") == [("call [erased]",), ("visited",)]


@pytest.mark.slow
def test_format_1_with_its_labels_as_text_keeps_its_ids_and_takes_new_labels(project):
    project.put(record("user_id:1")).build().put(record("user_id:1", "anonymous_id:smaller"), file="2").build()
    before = project.ids()
    with duckdb.connect(project.root / "nexus.duckdb") as db:
        enums = "select table_name, column_name from duckdb_columns() semi join duckdb_tables() using (table_oid)"
        for table, column in db.execute(f"{enums} where data_type like 'ENUM%'").fetchall():
            db.execute(f"alter table work.{table} alter {column} type varchar")
        db.execute("update work.format set version = 1")
    after = project.put(record("task_id:9"), file="3").build().put(record("badge:3"), file="4").build().ids()
    assert {name: after[name] for name in before} == before
    assert len(after) == 4
    assert project.value("select version from work.format") == formats.FORMAT_VERSION
