import sqlite3
from contextlib import closing

import dagster as dg
import pytest

from nexus_assets.orchestration import automation, polling
from nexus_assets_tests.orchestration.deployment import QUIET, failure
from nexus_assets_tests.orchestration.test_automation import Daemon
from nexus_assets_tests.stores.servers import HOST, PASSWORD, free_port

USERS = {
    "database": "app",
    "table": "users",
    "entities": {"user": {"type": "person", "identifiers": {"email": "email"}}},
}


def run_in(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        return db.execute(statement).fetchall()


def run_job(deployment):
    over_all = {"dagster/asset_partition_range_start": "person", "dagster/asset_partition_range_end": "group"}
    job = deployment.defs.resolve_job_def("build")
    return job.execute_in_process(QUIET, instance=deployment.instance, tags=over_all, raise_on_error=False)


def test_the_job_delivers_after_it_builds_and_a_failed_destination_fails_alone(project, deployment):
    project.write("models/audience.sql", "select email from entities where entity_type = 'person'")
    project.configure(
        databases={"mart": "sqlite:///mart.db", "down": f"postgresql://nexus:{PASSWORD}@{HOST}:{free_port()}/x"},
        destinations=[{"name": "down", "database": "down"}, {"name": "mart", "database": "mart", "tables": "audience"}],
    )
    result = run_job(deployment.reload())

    assert run_in(project.root / "mart.db", "select email from audience order by 1") == [("ann@x.org",), ("bob@x.org",)]
    assert deployment.metadata("destinations/mart", "person")["rows written"] == 2
    assert "destination down: database down: " in failure(result)
    assert deployment.amiss() == {}
    assert PASSWORD not in dg.serialize_value(list(deployment.instance.all_logs(result.run_id)))
    parents = deployment.defs.resolve_asset_graph().get(dg.AssetKey(["destinations", "mart"])).parent_keys
    assert parents == {dg.AssetKey("audience"), dg.AssetKey("entities")}


def test_the_sensor_looks_at_a_database_seldom_and_less_often_when_looking_is_slow(project, monkeypatch):
    app, looks, find = project.root / "app.db", [], polling.find
    run_in(app, "create table users (email)")
    project.configure(databases={"app": "sqlite:///app.db"}, sources=[{"name": "app", "mappings": [USERS]}])
    project.write("nexus.duckdb", "")

    def look(*arguments):
        looks.append(daemon.now)
        daemon.now += seconds
        return find(*arguments)

    with dg.DagsterInstance.ephemeral() as instance:
        daemon, seconds = Daemon(instance), 0
        monkeypatch.setattr(automation, "time", lambda: daemon.now)
        monkeypatch.setattr(polling, "find", look)
        assert [daemon.tick(), daemon.tick(), daemon.tick(after=300)][1:] == ["run", "Nothing has changed."]
        run_in(app, "insert into users values ('ann@x.org')")
        assert (daemon.tick(after=290), len(looks)) == ("Nothing has changed.", 2)
        seconds = 20
        assert [daemon.tick(after=10), daemon.tick()] == ["Files are still changing.", "run"]
        app.unlink()
        assert (daemon.tick(after=900), len(looks)) == ("Nothing has changed.", 3)
        with pytest.raises(dg.Failure, match="database app: there is no file"):
            daemon.tick(after=100)
        assert (daemon.tick(), len(looks)) == ("Nothing has changed.", 4)
