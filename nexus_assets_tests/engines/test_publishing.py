"""Whatever happens to a run, the last results stay whole and the next run finishes."""

import os
import random
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

import duckdb
import pytest

from nexus_assets.engines import formats
from nexus_assets.errors import NexusError
from nexus_assets_tests.projects import declaration, record

NEXUS = Path(sys.executable).with_name("nexus")
DANGLING = """
    select count(*) from (
        select entity_a_id as entity_id from relationships
        union all select entity_id from entity_identifiers_to_entity_id
    ) anti join entities using (entity_id)"""


def add(project, number):
    user = f"user_id:{number}"
    rows = record(user, f"email:{number}@x.org"), declaration(user, "domain:x.org", "membership")
    return project.put(*rows, file=str(number))


def start_build(**options):
    return subprocess.Popen([NEXUS, "build"], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def hold(project, read_only, then=""):
    """Another process with the warehouse open, until its input closes."""
    script = f"import duckdb, os, sys; db = duckdb.connect('nexus.duckdb', {read_only}); {then or 'pass'}; "
    process = subprocess.Popen(
        [sys.executable, "-c", script + "print(flush=True); sys.stdin.read(); os._exit(0)"],
        cwd=project.root,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    process.stdout.readline()
    return process


def leftovers(project):
    return [*project.root.glob("*.wal"), *project.root.glob(".nexus/draft")]


@pytest.fixture
def built(project):
    return add(project, 1).build()


@pytest.mark.slow
def test_a_run_killed_at_any_moment_loses_nothing(built):
    """Set KILLS=50 for a longer run."""
    moments = random.Random(1)
    started = time.perf_counter()
    add(built, 2)
    start_build().communicate()
    duration = time.perf_counter() - started
    kills = int(os.environ.get("KILLS", "4"))
    for number in range(3, 3 + kills):
        before = built.ids()
        add(built, number)
        process = start_build()
        time.sleep(moments.uniform(0.2, 1.05) * duration)
        process.kill()
        process.communicate()
        assert before.items() <= built.ids().items()
        assert built.value(DANGLING) == 0
    assert built.build().value("select count(*) from relationships") == 2 + kills
    assert leftovers(built) == []


@pytest.mark.slow
@pytest.mark.parametrize("share_of_file", [0.5, 1.0])
def test_running_out_of_disk_leaves_the_last_results(built, share_of_file):
    before = (built.root / "nexus.duckdb").read_bytes()
    built.put(*(record(f"user_id:{random.Random(n).random()}") for n in range(30_000)), file="many")
    room = int(len(before) * share_of_file)
    process = start_build(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    errors = process.communicate()[1]
    assert process.returncode == 1
    assert "File too large" in errors
    assert "Traceback" not in errors
    assert (built.root / "nexus.duckdb").read_bytes() == before
    assert leftovers(built) == []


def test_a_log_left_by_a_crashed_writer_is_taken_in(built):
    hold(built, read_only=False, then="db.execute('create table notes as select 7 as n')").communicate()
    assert leftovers(built) != []
    assert built.build().value("select n from notes") == 7
    assert leftovers(built) == []


def test_a_log_of_junk_is_cleared_up(built):
    built.write("nexus.duckdb.wal", b"\x07junk" * 50)
    assert add(built, 2).build().value("select count(*) from relationships") == 2
    assert leftovers(built) == []


def test_a_half_written_file_fails_the_run_and_changes_no_id(project):
    whole = project.root / "ids.parquet"
    columns = "'person' as entity_type, 'user_id' as identifier_type, 'u' || range as identifier_value"
    duckdb.sql(f"select {columns} from range(500)").write_parquet(str(whole))
    before = project.configure(sources=[{"name": "app", "tables": {"entity_identifiers": "*.parquet"}}]).build().ids()
    project.write("more.parquet", whole.read_bytes()[:900])
    with pytest.raises(NexusError, match=r"more\.parquet"):
        project.build()
    assert project.ids() == before
    assert project.write("more.parquet", whole.read_bytes()).build().ids() == before


@pytest.mark.slow
def test_readers_block_no_run_and_two_runs_at_once_both_succeed(built):
    reader = hold(built, read_only=True)
    add(built, 2)
    runs = [start_build(), start_build()]
    while any(run.poll() is None for run in runs):
        with duckdb.connect(built.root / "nexus.duckdb", read_only=True) as db:
            assert db.execute(DANGLING).fetchall() == [(0,)]
        time.sleep(0.02)
    reader.communicate()
    assert sorted(run.communicate()[0].split()[0] for run in runs) == ["Built", "Up"]
    assert built.value("select count(*) from relationships") == 2


def test_a_run_waits_for_a_writer_and_keeps_what_it_wrote(built):
    writer = hold(built, read_only=False, then="db.execute('create table notes as select 7 as n')")
    add(built, 2)
    run = start_build()
    assert f"PID {writer.pid}" in run.stderr.readline()
    writer.communicate()
    run.communicate()
    assert built.rows("select n, (select count(*) from relationships) from notes") == [(7, 2)]


def test_a_file_from_a_newer_release_is_refused_untouched(built):
    with duckdb.connect(built.root / "nexus.duckdb") as db:
        db.execute("update work.format set version = version + 1")
    before = (built.root / "nexus.duckdb").read_bytes()
    with pytest.raises(NexusError, match="newer Nexus"):
        add(built, 2).build()
    assert (built.root / "nexus.duckdb").read_bytes() == before


def test_an_older_format_is_migrated_with_its_ids(built, monkeypatch):
    before = built.put(record("user_id:1", "anonymous_id:smaller"), file="later").build().ids()
    with duckdb.connect(built.root / "nexus.duckdb") as db:
        db.execute("alter table work.live_entities rename born_run to first_run; update work.format set version = 0")
    rewrite = ("work.live_entities", "select * rename (first_run as born_run) from work.live_entities")
    monkeypatch.setattr(formats, "MIGRATIONS", {0: [rewrite], **formats.MIGRATIONS})
    assert built.build().ids() == before
    assert built.value("select version from work.format") == formats.FORMAT_VERSION


def test_the_results_need_no_other_file(built, tmp_path):
    shutil.copy(built.root / "nexus.duckdb", tmp_path / "other name.duckdb")
    shutil.rmtree(built.root)
    with duckdb.connect() as db:
        db.execute(f"attach '{tmp_path}/other name.duckdb' as results (read_only)")
        views = db.execute(
            "select view_name from duckdb_views() where database_name = 'results' and schema_name = 'main'"
        )
        counts = {name: db.sql(f"select count(*) from results.{name}").fetchall()[0][0] for (name,) in views.fetchall()}
    assert counts["nexus_relationships"] == 1


def test_reading_everything_again_reuses_the_space_of_the_old_rows(project):
    rows = "select md5(range::varchar) event_id, date '2024-01-01' occurred_at, 'seen' event_name from range(600000)"
    duckdb.sql(rows).write_parquet(str(project.root / "events.parquet"))
    project.configure(sources=[{"name": "web", "tables": {"events": "events.parquet"}}]).build()
    size = (project.root / "nexus.duckdb").stat().st_size
    assert project.build(full_refresh=True).value("select count(*) from events") == 600_000
    assert (project.root / "nexus.duckdb").stat().st_size < 1.3 * size
