"""A new version of Nexus gives the results that it would have given from the start."""

import lzma
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from click.testing import CliRunner

from nexus_assets import Nexus
from nexus_assets.cli.main import main
from nexus_assets.config.project import load_project
from nexus_assets.engines.formats import FORMAT_VERSION
from nexus_assets.packaged import packaged
from nexus_assets.runtime.build import preview
from nexus_assets_tests.explorer.server import served
from nexus_assets_tests.projects import record

RELEASED = Path(__file__).parent / "released"
KEPT = {
    "ids": "select identifier_type, identifier_value, entity_id from entity_identifiers_to_entity_id",
    "aliases": "select * from entity_id_aliases",
    "log": "select * from resolution_log",
}


def copy_released(project, version):
    """`released/README.md` says how these were written."""
    project.copy_unbuilt(RELEASED / "project")
    shutil.copy(RELEASED / f"format_{version}" / "suppressions.json", project.root)
    project.write("nexus.duckdb", lzma.decompress((RELEASED / f"format_{version}" / "warehouse.xz").read_bytes()))


@pytest.mark.parametrize("version", [1, 2])
def test_until_its_first_build_a_released_warehouse_can_be_exported_and_other_questions_ask_for_one(project, version):
    copy_released(project, version)
    advice = "The results are from an older version. Run `nexus build`."
    assert len(Nexus(project.root).query("from entities")) == 4
    assert Nexus(project.root).export(project.root / "out")[project.root / "out/entities.parquet"] == 4
    assert "Ann Lee" in CliRunner().invoke(main, "search ann").output

    overrides = (project.root / "overrides.csv").read_text()
    pair = "ann@acme.example crm_id:1"
    for command in ("lookup crm_id:1", f"explain {pair}", "status", "review", f"separate {pair}"):
        assert (command, CliRunner().invoke(main, command).output) == (command, f"Error: {advice}\n")
    assert (project.root / "overrides.csv").read_text() == overrides
    with served(project) as server, server.client() as client:
        for path in (f"/entity/{project.ids()['crm_id:1']}", "/health", "/review"):
            assert "The results are from an older version." in client.get(path).text, path
        assert client.get("/").status_code < 500


@pytest.mark.parametrize("version", [1, 2])
def test_a_released_warehouse_keeps_its_ids_aliases_log_overrides_and_erasures(project, version):
    copy_released(project, version)
    with duckdb.connect(project.root / "nexus.duckdb", read_only=True) as db:
        assert db.execute("select version from work.format").fetchall() == [(version,)]
        before = {name: db.execute(f"{select} order by all").fetchall() for name, select in KEPT.items()}
    assert {action for _, _, action, *_ in before["log"]} == {"birth", "merge"}
    assert len(before["aliases"]) == 2
    assert Nexus(project.root).counts() == {"person": 3, "group": 1}

    planned = preview(load_project(project.root))
    assert (planned.is_held, planned.changes.causes, planned.changes.files) == (False, ("a new version of Nexus",), ())
    project.build()
    assert project.value("select version from work.format") == FORMAT_VERSION
    assert {name: project.rows(f"{select} order by all") for name, select in KEPT.items()} == before
    assert "email:eve@acme.example" not in project.ids()

    project.write("contacts/3.csv", "id,email,name,firm,at\n9,ann@acme.example,Ann Lee,,2024-03-01\n").build()
    assert project.ids()["crm_id:9"] == next(entity_id for _, value, entity_id in before["ids"] if value == "1")


def test_an_entity_that_stricter_rules_split_keeps_its_id_on_one_part_and_the_split_is_logged(project):
    project.copy_unbuilt(RELEASED / "looser_rules")
    shutil.copy(RELEASED / "looser_rules" / "suppressions.json", project.root)
    project.write("nexus.duckdb", lzma.decompress((project.root / "warehouse.xz").read_bytes()))
    before = project.ids()

    after = project.build().ids()
    splits = set(project.rows("select entity_id, previous_entity_id from resolution_log where action = 'split'"))
    for was, keeper, other in [
        ("crm_id:2", "crm_id:1", "crm_id:2"),
        ("email:oto@acme.example", "email:ida@acme.example", "email:oto@acme.example"),
        ("phone:+12025550143", "phone:+12025550143;ext=12", "phone:+12025550143;ext=13"),
    ]:
        assert after[keeper] == before[was]
        assert (after[other], before[was]) in splits
    assert after["email:z.q+shop@gmail.com"] == after["crm_id:3"] == before["crm_id:3"]
    assert project.rows("select name from entities where name like '% Hall'") == []


@pytest.mark.slow
def test_a_new_placeholder_is_applied_to_files_that_were_read_before(project, tmp_path):
    project.put(record("user_id:tbd"), record("user_id:1")).build()
    newer = shutil.copytree(packaged("vocabulary.py").parent, tmp_path / "newer" / "nexus_assets")
    shutil.copytree(packaged("sql"), newer / "sql", dirs_exist_ok=True)
    with (newer / "vocabulary.py").open("a") as vocabulary:
        vocabulary.write("PLACEHOLDERS |= {'tbd'}\n")
    command = [sys.executable, "-c", "from nexus_assets.cli.main import main; main()", "build"]
    subprocess.run(command, cwd=newer.parent, check=True)
    assert project.groups() == ["user_id:1"]
