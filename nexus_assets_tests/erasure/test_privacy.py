"""Results are as private as their sources, and what a file holds is printed as text."""

import os
import stat
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pytest

from nexus_assets.sources.privacy import Audience, audience_of
from nexus_assets_tests.erasure.searching import nexus
from nexus_assets_tests.projects import record

PEOPLE = [record(f"email:{name}@x.org") for name in ("ann", "bo", "cy")]
CLEAR_SCREEN = "\x1b]0;owned\x07\x9b2J"


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def source(project):
    return project.root / "app" / "entity_identifiers" / "1.csv"


@pytest.mark.slow
@pytest.mark.parametrize("private", ["source", "database"])
def test_nothing_written_is_more_readable_than_the_sources_and_the_database(project, tmp_path, private):
    project.put(*PEOPLE)
    (source(project) if private == "source" else project.build().root / "nexus.duckdb").chmod(0o600)
    for command in (["build"], ["merge", "bo@x.org", "cy@x.org"], ["erase", "ann@x.org", "--yes"]):
        assert nexus(project, *command).exit_code == 0
    assert nexus(project, "export", str(tmp_path / "out")).exit_code == 0
    files = [project.root / name for name in ("nexus.duckdb", "suppressions.json", "overrides.csv")]
    assert {mode(file) for file in (*files, *(tmp_path / "out").iterdir())} == {0o600}
    assert {mode(path) & 0o077 for path in (project.root / ".nexus", *project.root.glob(".nexus/**/*"))} == {0}


def test_open_sources_give_open_results_until_one_is_closed(project):
    database = project.put(*PEOPLE).build().root / "nexus.duckdb"
    assert mode(database) == 0o644
    source(project).chmod(0o640)
    assert mode(project.build().root / "nexus.duckdb") == 0o640


def test_a_closed_folder_closes_its_files_unless_it_holds_the_project_too(tmp_path):
    (folder := tmp_path / "closed").mkdir(mode=0o700)
    (file := folder / "a.csv").touch()
    assert audience_of([file], tmp_path / "project") == Audience()
    assert audience_of([file], folder / "project") == Audience(is_everyone=True)


def test_a_group_reads_the_results_only_if_it_is_the_sources_group(project):
    others = [group for group in (os.getgroups() if os.geteuid() else [1234]) if group != os.getegid()]
    if not others:
        pytest.skip("this account is in one group only")
    os.chown(source(project.put(*PEOPLE)), -1, others[0])
    source(project).chmod(0o640)
    database = project.build().root / "nexus.duckdb"
    assert (mode(database), database.stat().st_gid) == (0o640, others[0])


def test_init_keeps_a_private_file_private(tmp_path, project):
    (export := tmp_path / "people.csv").write_text("email,name\nann@x.org,Ann Lee\n")
    export.chmod(0o600)
    assert nexus(project, "init", str(tmp_path / "new"), str(export)).exit_code == 0
    assert [mode(copy) for copy in tmp_path.glob("new/sources/*/*")] == [0o600]


@pytest.mark.slow
@pytest.mark.parametrize("parent", [None, "/dev/shm"], ids=["same file system", "another"])
def test_a_linked_database_stays_a_link_and_its_target_changes(project, parent):
    if parent and not Path(parent).is_dir():
        pytest.skip(f"there is no {parent}")
    with TemporaryDirectory(dir=parent) as folder:
        Path(folder).chmod(0o755)
        (project.root / "nexus.duckdb").symlink_to(target := Path(folder, "results.duckdb"))
        project.put(*PEOPLE).build()
        assert nexus(project, "erase", "ann@x.org", "--yes").exit_code == 0
        assert (project.root / "nexus.duckdb").is_symlink()
        assert (list(Path(folder).iterdir()), mode(target)) == ([target], 0o644)
        with duckdb.connect(target, read_only=True) as db:
            assert db.sql("select count(*) from entities").fetchall() == [(2,)]


def test_terminal_escapes_in_headers_file_names_and_values_are_printed_as_text(project, tmp_path):
    name = f"people{CLEAR_SCREEN}.csv"
    project.write(name, f"id,email{CLEAR_SCREEN}\nu{CLEAR_SCREEN}1,ann@x.org\n")

    def reading(column):
        entities = {"who": {"type": "person", "identifiers": {"user_id": column}}}
        return project.configure(sources=[{"name": "crm", "mappings": [{"files": "*.csv", "entities": entities}]}])

    outputs = [
        nexus(reading("email_address"), "build").output,
        nexus(project, "init", str(tmp_path / f"new{CLEAR_SCREEN}"), str(project.root / name)).output,
        nexus(reading("id"), "erase", f"user_id:u{CLEAR_SCREEN}1", "--yes").output,
    ]
    for output in outputs:
        assert "\\x1b]0;owned\\x07\\x9b2J" in output
        assert all(line.isprintable() for line in output.split("\n"))
