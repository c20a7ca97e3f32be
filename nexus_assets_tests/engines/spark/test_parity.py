"""Whole builds on Spark, each beside the same build on DuckDB."""

import json
import shutil

import duckdb
import pytest

from nexus_assets import Nexus
from nexus_assets.config.project import load_project
from nexus_assets.engines.access import open_engine
from nexus_assets.errors import NexusError
from nexus_assets.runtime.build import build
from nexus_assets_tests.engines.spark import awkward
from nexus_assets_tests.engines.spark.comparison import fingerprints, result_names
from nexus_assets_tests.engines.spark.conftest import ON_SPARK
from nexus_assets_tests.projects import Folder, event

pytestmark = pytest.mark.spark


@pytest.fixture(scope="module")
def built(spark, tmp_path_factory):
    root = tmp_path_factory.mktemp("first_day")
    awkward.first_day(Folder(root / "duckdb")).build()
    awkward.first_day(Folder(root / "spark")).configure(engine=ON_SPARK).build()
    return root


def copy_of(built, tmp_path, name, **settings):
    """The first day's project in another place. Its source files look as they did."""
    folder = awkward.first_day(Folder(tmp_path / name)).configure(**settings)
    shutil.copytree(built / name, folder.root, dirs_exist_ok=True)
    return folder


@pytest.fixture
def on_duckdb(built, tmp_path):
    return copy_of(built, tmp_path, "duckdb")


@pytest.fixture
def on_spark(built, tmp_path):
    return copy_of(built, tmp_path, "spark", engine=ON_SPARK)


def folders_of(project):
    return {f"tables/{folder.name}" for folder in (project.root / "warehouse/tables").iterdir()}


def listed_tables(project):
    return json.loads((project.root / "warehouse/manifest.json").read_text())["tables"]


def test_every_result_equals_duckdbs(on_duckdb, on_spark):
    expected = fingerprints(on_duckdb.root)
    assert fingerprints(on_spark.root) == expected
    empty = [name for name, (_, count, _) in expected.items() if not count]
    assert empty == ["entity_id_aliases", "match_candidates", "matches"]
    rules = on_spark.rows("select distinct rule from identity_conflicts order by 1")
    assert rules == [("key_conflict",), ("lost_value",), ("name_conflict",), ("override",), ("shared_identifier",)]


def test_spark_reads_every_view_as_duckdb_does(on_spark):
    """Most views are worked out by whoever reads them, which is Spark if a user's model does."""
    with on_spark.connect() as db, open_engine(load_project(on_spark.root)) as engine:
        for name in set(result_names(db)) - listed_tables(on_spark).keys():
            select = f"select * from {name}"
            assert sorted(map(repr, engine.rows(select))) == sorted(map(repr, db.execute(select).fetchall())), name


def test_other_tools_read_the_parquet_and_the_views(built):
    project = built / "spark"
    folder = json.loads((project / "warehouse/manifest.json").read_text())["tables"]["relationships"]["folder"]
    with duckdb.connect(project / "nexus.duckdb", read_only=True) as db:
        through_view = db.sql("select * from nexus_relationships order by all").fetchall()
        assert db.read_parquet(f"{project}/warehouse/{folder}/*.parquet").order("all").fetchall() == through_view
    assert len(through_view) == 5


def test_questions_get_the_same_answers(on_duckdb, on_spark, tmp_path):
    def answers(project):
        nexus = Nexus(project.root)
        exported = {file.name: count for file, count in nexus.export(tmp_path / f"from_{project.root.name}").items()}
        profile, why = nexus.lookup(awkward.ANN), nexus.explain("user_id:1", "user_id:2")
        profile.identity.links.sort(key=repr)
        return profile, why, nexus.search("ann"), nexus.counts(), nexus.status().entities, exported

    assert answers(on_spark) == answers(on_duckdb)


def test_a_run_with_nothing_to_do_does_nothing(built):
    assert build(load_project(built / "spark")).steps == ()


def test_a_second_run_takes_in_changes_while_a_reader_keeps_the_first(on_duckdb, on_spark):
    with on_spark.connect() as reader:
        before = reader.execute("select * from entities order by all").fetchall()
        awkward.second_day(on_duckdb).build()
        awkward.second_day(on_spark).build()
        assert reader.execute("select * from entities order by all").fetchall() == before
    assert fingerprints(on_spark.root) == fingerprints(on_duckdb.root)
    assert {"merge", "split"} <= {action for (action,) in on_spark.rows("select action from resolution_log")}
    assert on_spark.outcome.account == on_duckdb.outcome.account
    assert "group" not in on_spark.outcome.entry.resolved_types


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("tickets.jsonl", '{"id": 43}\n{"id": \n{}\n', r"^tickets\.jsonl"),
        (
            "models/late.sql",
            "-- Last of all.\nselect\n  median(interaction_score) from relationships",
            r"late\.sql: line 3: `med",
        ),
    ],
    ids=["unreadable file", "refused model"],
)
def test_a_failed_run_leaves_the_last_version_and_nothing_else(on_spark, file, text, message):
    before, folders = fingerprints(on_spark.root), folders_of(on_spark)
    on_spark.write(file, text)
    with pytest.raises(NexusError, match=message):
        on_spark.build()
    assert fingerprints(on_spark.root) == before
    assert folders_of(on_spark) == folders


def test_an_erasure_leaves_no_old_version(on_duckdb, on_spark):
    def files_with_bob():
        files = (on_spark.root / "warehouse").rglob("*.parquet")
        return [file for file in files if "bob@x.example" in repr(duckdb.read_parquet(str(file)).fetchall()).lower()]

    assert files_with_bob()
    earlier_versions = list((on_spark.root / "warehouse/versions").glob("*.json"))
    with on_spark.connect():
        awkward.erase(on_duckdb, awkward.BOB)
        awkward.erase(on_spark, awkward.BOB)
    assert files_with_bob() == []
    assert [version.exists() for version in earlier_versions] == [False]
    # The run after the erasure reads the copied files again. Had the erasure failed alone, there would be one run.
    assert on_spark.outcome.entry.run_id == on_duckdb.outcome.entry.run_id
    for project in (on_duckdb, on_spark):
        callers = (awkward.record(each, event="call") for each in (awkward.ANN, awkward.BOB))
        project.put(event("call", "2024-03-05", "call bob%40x.example"), *callers, file="later").build()
    assert on_spark.value("select event_name from events where event_id = 'call'") == "call [erased]"
    assert files_with_bob() == []
    assert fingerprints(on_spark.root) == fingerprints(on_duckdb.root)


def test_a_project_keeps_its_ids_on_the_way_to_spark_and_back(on_duckdb):
    awkward.second_day(on_duckdb).build()
    expected = fingerprints(on_duckdb.root)
    assert on_duckdb.value("select count(*) from entity_id_aliases") > 0

    on_duckdb.configure(engine=ON_SPARK).build()
    assert "entities" in listed_tables(on_duckdb)
    assert fingerprints(on_duckdb.root) == expected

    on_duckdb.configure(engine={"type": "duckdb"}).build()
    assert not (on_duckdb.root / "warehouse").exists()
    assert fingerprints(on_duckdb.root) == expected
