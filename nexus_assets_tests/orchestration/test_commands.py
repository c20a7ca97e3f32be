import os
import signal
import subprocess
import time
import traceback
from pathlib import Path

import click
import pytest

from nexus_assets.orchestration.defaults import MODULE, defaults_for
from nexus_assets.orchestration.loading import load_definitions
from nexus_assets_tests.explorer.server import served
from nexus_assets_tests.projects import declaration, record

MAIN = ["dagster", "asset", "materialize", "--select", "entities"]
PREFIX = "DAGSTER_CLI_ASSET_MATERIALIZE_"


def stored_bytes(folder):
    return b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())


def test_the_main_command_builds_everything_and_says_little(project, shell):
    project.put(record("email:ann@x.org", "user_id:1"), declaration("email:ann@x.org", "domain:x.org", "membership"))

    done = subprocess.run(MAIN, **shell, capture_output=True, check=True)

    first, *rest = (line for line in (done.stdout + done.stderr).splitlines() if not line.startswith("["))
    assert first.startswith("Built in ")
    assert rest == ["Entities: 2 (1 group, 1 person). Relationships: 1."]
    assert project.value("select count(*) from relationships") == 1
    history = stored_bytes(project.root / ".dagster")
    assert b"resolved_person_identifiers" in history
    assert not any(value.encode() in history for value in ("ann@x.org", *project.ids().values()))


@pytest.mark.slow
def test_an_error_that_quotes_data_is_shown_but_not_stored(project, shell, tmp_path):
    project.put(record("email:ann@x.org"))
    project.write("models/broken.sql", "select identifier_value::integer as number from resolved_entity_identifiers")
    home = tmp_path / "home"
    home.mkdir()
    # Dagster's own defaults, which store all that a step prints.
    (home / "dagster.yaml").write_text("telemetry: {enabled: false}")
    shell["env"]["DAGSTER_HOME"] = str(home)

    done = subprocess.run(MAIN, **shell, capture_output=True)

    assert done.returncode == 1
    assert "ann@x.org" in done.stderr
    assert "Traceback" not in done.stderr
    assert b"models/broken.sql, line 1: Conversion Error" in stored_bytes(home)
    assert b"ann@x.org" not in stored_bytes(home)


@pytest.mark.slow
def test_the_manuals_own_asset_can_be_selected_with_entities(project, shell):
    page = (Path(__file__).parents[2] / "docs/dagster.md").read_text(encoding="utf-8")
    project.put(record("email:ann@x.org")).write("my_assets.py", page.split("```python")[1].split("```")[0])
    [command] = (line for line in page.splitlines() if "-m my_assets" in line)

    done = subprocess.run(command.split(), **shell, capture_output=True, check=True)

    assert "Entities: 1" in done.stderr
    assert b"head_count" in stored_bytes(project.root / ".dagster")


def test_a_bad_config_is_one_line(project, shell):
    project.write("nexus.yaml", "entity_typs: [person]")

    done = subprocess.run(MAIN, **shell, capture_output=True)

    assert done.returncode == 1
    assert done.stderr == f"Error: {project.root}/nexus.yaml: unknown key 'entity_typs'. Did you mean 'entity_types'?\n"


def test_a_config_that_cannot_be_loaded_shows_its_value_and_a_run_would_not_store_it(project):
    project.configure(identifiers={"phone": {"strength": "ann@x.org"}})

    with pytest.raises(click.ClickException) as raised:
        load_definitions(project.root)

    assert "ann@x.org" in raised.value.format_message()
    stored = "".join(traceback.format_exception(raised.value))
    assert ("identifiers.phone.strength" in stored, "ann@x.org" in stored) == (True, False)


@pytest.mark.slow
def test_the_daemon_builds_a_dropped_file_even_of_a_type_added_since_it_started(project, shell, tmp_path):
    def wait_for(condition):
        deadline = time.monotonic() + 240
        while not condition():
            assert daemon.poll() is None
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)

    project.put(record("email:ann@x.org")).write("models/old.sql", "select 1 as one")
    shell["env"]["DAGSTER_HOME"] = str(project.root)
    log = tmp_path / "daemon.log"
    with log.open("w") as stream:
        daemon = subprocess.Popen(
            ["dagster-daemon", "run"], **shell, stdout=stream, stderr=stream, start_new_session=True
        )
    try:
        wait_for(lambda: "Checking for new runs for sensor" in log.read_text())
        (project.root / "models/old.sql").unlink()
        with served(project) as explorer, explorer.client() as client:
            assert "key:T-1" not in client.get("/?q=t-1").text
            project.configure(entity_types=["person", "group", "task"]).put(record("task/key:T-1"), file="2")
            wait_for(lambda: "Entities: 2" in log.read_text())
            assert "key:T-1" in client.get("/?q=t-1").text
        assert project.rows("select entity_type from entities order by 1") == [("person",), ("task",)]
        wait_for(lambda: "Nothing has changed" in log.read_text().rpartition("Entities: 2")[2])
    finally:
        os.killpg(daemon.pid, signal.SIGKILL)
        daemon.wait()


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ([], {"MODULE_NAME", "PARTITION_RANGE", "CONFIG_JSON"}),
        (["-m", MODULE], {"MODULE_NAME", "PARTITION_RANGE", "CONFIG_JSON"}),
        (["--partition", "person"], {"MODULE_NAME", "CONFIG_JSON"}),
        (["--partition-range=person...group", "-c", "run.yaml"], {"MODULE_NAME"}),
        (["-m", "other"], {"PARTITION_RANGE"}),
        (["-fother.py", "--partition=person"], set()),
        (["--package-name=other", "--select", "head_count"], set()),
    ],
)
def test_defaults_fill_in_only_what_was_left_out(project, flags, expected):
    assert defaults_for([*MAIN, *flags], {}).keys() == {PREFIX + name for name in expected}


def test_other_commands_code_and_folders_get_no_defaults(project, monkeypatch, tmp_path):
    assert defaults_for(["dagster", "run", "list"], {}) == {}
    assert defaults_for([*MAIN[:-1], "orders"], {"DAGSTER_MODULE_NAME": "other"}) == {}
    monkeypatch.setenv("NEXUS_PROJECT", str(tmp_path))
    assert defaults_for(MAIN, {}) == {}


@pytest.mark.slow
def test_the_ui_uploads_no_telemetry_and_dg_finds_the_workspace(project, shell, monkeypatch):
    monkeypatch.chdir(project.root)

    assert defaults_for(["dagster", "dev"], {}) == {"DAGSTER_DISABLE_TELEMETRY": "1"}
    assert defaults_for(["dg", "dev"], {})["DAGSTER_DG_DEV_WORKSPACE"] == "workspace.yaml"


def test_a_project_named_in_dotenv_gives_the_partitions(project, monkeypatch, tmp_path):
    project.configure(entity_types=["task", "person", "ship"])
    monkeypatch.delenv("NEXUS_PROJECT")
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text("NEXUS_PROJECT=project")

    assert (
        defaults_for(["dg", "launch", "--assets", "entities"], {})["DAGSTER_DG_LAUNCH_PARTITION_RANGE"] == "task...ship"
    )
