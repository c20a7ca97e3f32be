"""Nexus inside a user's own `dg` project."""

import os
import subprocess

import pytest

from nexus_assets_tests.projects import Folder

PYPROJECT = """
[project]
name = "platform_team"
version = "1"

[tool.dg]
directory_type = "project"

[tool.dg.project]
root_module = "platform_team"
"""
DEFINITIONS = """
from pathlib import Path

import dagster as dg


@dg.definitions
def defs():
    return dg.load_from_defs_folder(path_within_project=Path(__file__).parent)
"""
ASSETS = """
from pathlib import Path

import dagster as dg

from nexus_assets.orchestration.results import NexusResults


@dg.asset(backfill_policy=dg.BackfillPolicy.single_run())
def events():
    Path("eu/people.csv").write_text("email\\nann@x.org\\nbob@x.org\\n")
    Path("us/people.csv").write_text("email\\ncy@x.org\\n")


@dg.asset(deps=[["eu", "entities"], ["us", "entities"]], backfill_policy=dg.BackfillPolicy.single_run())
def head_count(eu_nexus: NexusResults, us_nexus: NexusResults):
    with eu_nexus.get_connection() as eu, us_nexus.get_connection() as us:
        Path("counts.txt").write_text(str([len(db.sql("from entities").fetchall()) for db in (eu, us)]))
"""
COMPONENT = "type: nexus_assets.NexusComponent\nattributes:\n  project: ../../../../{0}\n  key_prefix: {0}\n"


@pytest.mark.slow
def test_an_upstream_asset_two_projects_and_a_downstream_asset_run_in_one_go(shell, tmp_path):
    team = Folder(tmp_path / "team").write("pyproject.toml", PYPROJECT)
    (team.root / "nexus.yaml").unlink()
    package = "src/platform_team"
    team.write(f"{package}/__init__.py", "").write(f"{package}/definitions.py", DEFINITIONS)
    team.write(f"{package}/defs/__init__.py", "").write(f"{package}/defs/assets.py", ASSETS)
    mapping = {"files": "people.csv", "entities": {"p": {"type": "person", "identifiers": {"email": "email"}}}}
    for region in ("eu", "us"):
        Folder(team.root / region).configure(sources=[{"name": "app", "deps": ["events"], "mappings": [mapping]}])
        team.write(f"{package}/defs/{region}/defs.yaml", COMPONENT.format(region))
    shell["env"]["PYTHONPATH"] = os.pathsep.join([str(team.root / "src"), shell["env"].get("PYTHONPATH", "")])

    command = "dagster asset materialize -m platform_team.definitions --select * --partition-range person...group"
    done = subprocess.run(command.split(), **shell | {"cwd": team.root}, capture_output=True)

    assert done.returncode == 0, done.stderr[-3000:]
    assert (team.root / "counts.txt").read_text() == "[2, 1]"
