import sqlite3
from contextlib import closing

import pytest
from deltalake import write_deltalake

from nexus_assets_tests.engines.spark.conftest import ON_SPARK
from nexus_assets_tests.stores.test_database_sources import TRACKED, USER, USERS
from nexus_assets_tests.stores.test_destinations import send
from nexus_assets_tests.stores.test_lakes import users

pytestmark = pytest.mark.spark


def test_databases_lakes_audiences_and_destinations_work_on_spark(spark, project):
    write_deltalake(project.root / "lake", users(2))
    mappings = [{"database": "app", "table": "users", **TRACKED}, {"files": "lake"}]
    project.write("models/audience.sql", "select name from entities").configure(
        engine=ON_SPARK,
        databases={"app": "sqlite:///app.db"},
        sources=[{"name": "app", "mappings": [each | {"entities": {"user": USER}} for each in mappings]}],
        destinations=[{"name": "mart", "database": "app", "tables": ["entities", "audience"]}],
    )
    with closing(sqlite3.connect(project.root / "app.db", isolation_level=None)) as db:
        db.executescript(f"{USERS}; insert into users values (1, 'u1@x.org', 'User 1', 1)")
        send(project.build())
        assert db.execute("select name from audience order by 1").fetchall() == [("User 1",), ("User 2",)]
    assert not project.build().outcome.steps
