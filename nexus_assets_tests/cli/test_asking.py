import json
import re
import subprocess
import sys

import click
import pytest
from click.testing import CliRunner

from nexus_assets.cli.main import main
from nexus_assets_tests.api.world import MARKUP, SCRIPT


@pytest.fixture
def run(world):
    return lambda *words: CliRunner(env={"NEXUS_PROJECT": str(world.root)}).invoke(main, words, catch_exceptions=False)


def lines(result):
    return [" ".join(line.split()) for line in result.output.splitlines()]


def test_lookup_prints_each_part_of_a_profile(world, run):
    assert set(lines(run("lookup", "ann@x.org"))) >= {
        f"Ann Lee person {world.ids()['user_id:u1']}",
        "phone +12025550142 crm 2024-01-05",
        "device_id:tablet to user_id:u2 (Ben Lee)",
        "name Ann Lee app 2024-02-01 15:00 won by latest",
        "Annie crm 2024-01-05 lost",
        "plan paid from 2024-03-01 current",
        f"membership → old.org group from 2024-01-01 to 2024-02-01 ended {world.ids()['domain:old.org']}",
        "2024-01-01 09:00 signed up user app",
        "with Xylo Ltd",
    }


def test_a_narrow_terminal_keeps_ids_whole(world):
    terminal = {"NEXUS_PROJECT": str(world.root), "TTY_COMPATIBLE": "1", "COLUMNS": "60", "TERM": "xterm"}
    printed = click.unstyle(CliRunner(env=terminal).invoke(main, "lookup u1").output)
    assert max(map(len, printed.splitlines())) <= 60
    assert world.ids()["domain:x.org"] in printed


def test_explain_prints_the_chain_and_where_it_breaks(run):
    assert lines(run("explain", "u1", "u2"))[-6:] == [
        "user_id:u1",
        "| app, app/entity_identifiers/1.csv, event visit, 2024-02-01",
        "device_id:tablet",
        "| app, app/entity_identifiers/1.csv, event bens, 2024-03-01",
        "x not followed (key_conflict): each side already has its own user_id, and an entity has only one",
        "user_id:u2",
    ]


def test_search_counts_what_it_does_not_show_and_says_how_to_go_on(run):
    printed = lines(run("search", "desk", "--limit", "3"))
    assert (printed[0], len(printed), printed[-1]) == ("4 entities", 5, "and 1 more: go on with --offset 3")
    rest = json.loads(run("search", "desk", "--offset", "3", "--json").output)
    assert ([hit["matched"] in str(printed) for hit in rest["hits"]], rest["total"]) == ([False], 4)


def test_a_long_chain_says_how_to_go_on(run):
    assert lines(run("explain", "k1", "k3", "--limit", "1"))[-1] == "and 3 more links: go on with --offset 1"


def test_status_says_what_to_do(run):
    printed = lines(run("status"))
    assert "identifiers.<type>.allow" in printed[printed.index("1 placeholder in app, such as N/A") + 1]
    assert re.fullmatch(r"The first is in app/entity_identifiers/1.csv, row \d+, phone.", printed[-1])


def test_export_lists_its_files(run, tmp_path):
    result = run("export", str(tmp_path), "--format", "csv", "--type", "person", "--table", "relationships")
    assert lines(result) == [f"{tmp_path / 'relationships.csv'} 1 row"]


def test_every_answer_comes_as_json(run):
    assert json.loads(run("lookup", "u1", "--at", "2024-01-20", "--json").output)["traits"][0] == {
        "name": "name",
        "value": "Annie",
        "source": "crm",
        "occurred_at": "2024-01-05T00:00:00",
        "rule": "latest",
        "lost": [],
        "lost_count": 0,
    }
    assert json.loads(run("explain", "u1", "u2", "--json").output)["rule"] == "key_conflict"
    assert json.loads(run("status", "--json").output)["events_by_month"]["2024-01-01"] == 2


def test_names_show_as_typed_and_cannot_steer_the_terminal(run):
    assert run("lookup", "script").output.startswith(SCRIPT)
    printed = run("lookup", "markup").output
    assert printed.count(MARKUP) == 2
    assert "\\x1b[2Jgone" in printed
    assert "\x1b" not in printed


@pytest.mark.parametrize("words", [("lookup", "nobody"), ("lookup", "42"), ("explain", "u1", "two\nlines")])
def test_an_unknown_or_ambiguous_value_gets_one_line_and_fails(run, words):
    result = run(*words)
    assert (result.exit_code, len(lines(result))) == (1, 1)


@pytest.mark.parametrize("words", ["lookup x", "explain x y", "status", "export out", "search x"])
def test_a_project_not_yet_built_gets_one_line_and_fails(project, words):
    result = CliRunner().invoke(main, words)
    assert result.exit_code == 1
    assert lines(result) == [f"Error: {project.root} has not been built yet. Run `nexus build`."]


def test_a_question_loads_no_heavy_library(world):
    program = """
import sys
from nexus_assets.cli.main import main
for words in (["lookup", "202 555 0142"], ["explain", "u1", "u2"], ["status"]):
    main(words, standalone_mode=False)
print([name for name in ("numpy", "pandas", "pyarrow", "dagster", "starlette") if name in sys.modules])
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=world.root, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-1] == "[]"
