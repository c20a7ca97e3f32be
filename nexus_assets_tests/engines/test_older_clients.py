"""Clients on DuckDB 1.x read every result table. `.ci/run` installs two of them beside the environment."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from nexus_assets_tests.engines.spark import awkward
from nexus_assets_tests.projects import event, record, trait

CLIENTS = sorted(Path(sys.prefix, "older_clients").glob("*"))
READ_ALL = """
import sys, duckdb
db = duckdb.connect(sys.argv[1], read_only=True)
names = "select table_schema || '.' || table_name from information_schema.tables where table_schema != 'work'"
for (name,) in sorted(db.execute(names).fetchall()):
    print(name, sorted(map(repr, db.execute(f"select columns(*)::varchar from {name}").fetchall())))
"""


def read_all(project, **environment):
    command = [sys.executable, "-c", READ_ALL, project.root / "nexus.duckdb"]
    return subprocess.run(command, env=os.environ | environment, stdout=subprocess.PIPE, text=True, check=True).stdout


@pytest.mark.slow
@pytest.mark.skipif(not CLIENTS and "CI" not in os.environ, reason="no older DuckDB is installed")
@pytest.mark.parametrize("is_erasing", [False, True])
def test_older_clients_read_the_same_rows_after_a_build_that_brought_new_labels(project, is_erasing):
    awkward.first_day(project).build().put(
        event("new", "2024-03-01", "new name", "new type"),
        record("new_id:1", event="new", role="new role"),
        trait("new_id:1", "new trait", "x"),
        file="new",
    ).build()
    if is_erasing:
        awkward.erase(project, awkward.BOB)
    expected = read_all(project)
    assert "new role" in expected
    assert CLIENTS
    for client in CLIENTS:
        assert read_all(project, PYTHONPATH=str(client)).splitlines() == expected.splitlines(), client.name
