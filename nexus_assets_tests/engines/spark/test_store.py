"""Versions of the Parquet results, and moves between folders. None of this needs Spark."""

import gc
import shutil
from dataclasses import replace
from uuid import uuid4

import duckdb
import pytest

from nexus_assets.config.project import load_project
from nexus_assets.engines.access import needs_repair, open_engine, open_results
from nexus_assets.engines.publishing import attach_read_only
from nexus_assets.engines.spark import store
from nexus_assets.engines.spark.moving import take_over
from nexus_assets.engines.spark.results import write_views
from nexus_assets.errors import NexusError
from nexus_assets_tests.engines.spark.conftest import ON_SPARK
from nexus_assets_tests.projects import Folder, record

IDS = "select entity_id from entity_identifiers_to_entity_id"


def publish(folder, change=lambda version: version):
    """What a run on Spark does, apart from building."""
    project = load_project(folder.root)
    (store.store_of(project) / "tables").mkdir(parents=True, exist_ok=True)
    with attach_read_only(project.database) as db:
        version = replace(change(take_over(project, db)[0]), id=uuid4().hex)
    store.publish(store.store_of(project), version)
    write_views(project.root / "views.duckdb", project, version)
    (project.root / "views.duckdb").replace(project.database)
    return version


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return Folder(tmp_path_factory.mktemp("store")).put(record("email:ann@x.example")).build()


@pytest.fixture
def moved(built, project):
    shutil.copytree(built.root, project.put(record("email:ann@x.example")).root, dirs_exist_ok=True)
    project.expected = project.rows(IDS)
    with duckdb.connect(project.root / "nexus.duckdb") as db:
        db.execute("""create table "My Notes" as select {'a': 1} as note; create view mine (n) as from "My Notes" """)
    publish(project.configure(engine=ON_SPARK))
    return project


def test_users_own_tables_and_views_move_with_the_results(moved):
    assert moved.rows(IDS) == moved.expected
    assert moved.rows("select n.a from mine") == [(1,)]
    moved.configure(engine={"type": "duckdb"}).build(full_refresh=True)
    assert not (moved.root / "warehouse").exists()
    assert moved.rows("select n.a from mine") == [(1,)]
    assert moved.rows(IDS) == moved.expected


def test_a_version_is_kept_only_while_it_is_read(moved):
    folder = moved.root / "warehouse"
    (folder / "tables/not_ours").mkdir()
    reader = moved.connect()
    latest = publish(moved, lambda version: replace(version, tables={}, views={}))
    store.clear_up(folder, {latest.id})
    assert reader.execute(IDS).fetchall() == moved.expected
    del reader
    gc.collect()
    store.clear_up(folder, {latest.id})
    assert [each.name for each in (folder / "tables").iterdir()] == ["not_ours"]


def test_a_moved_project_reads_its_own_parquet(moved, tmp_path):
    assert not needs_repair(load_project(moved.root))
    project = load_project(shutil.move(moved.root, tmp_path / "elsewhere"))
    assert open_results(project).execute(IDS).fetchall() == moved.expected
    assert needs_repair(project)


def test_the_parquet_alone_is_enough(moved):
    (moved.root / "nexus.duckdb").unlink()
    assert moved.rows(IDS) == moved.expected


def test_results_follow_a_change_of_path(moved):
    publish(moved.configure(engine=ON_SPARK | {"path": "lake/nexus"}))
    shutil.rmtree(moved.root / "warehouse")
    assert moved.rows(IDS) == moved.expected


def test_missing_parquet_is_an_error_rather_than_new_ids(moved):
    shutil.rmtree(moved.root / "warehouse")
    with pytest.raises(NexusError, match=r"results are missing from .*warehouse"):
        moved.build()


def test_dbt_is_refused(project):
    project.configure(engine=ON_SPARK, dbt={"project_dir": "dbt"})
    with pytest.raises(NexusError, match="dbt runs only on DuckDB"), open_engine(load_project(project.root)):
        pass
