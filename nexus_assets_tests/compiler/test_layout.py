"""How a model's SQL is laid out has no bearing on the results."""

import re
import shutil
from itertools import pairwise

import duckdb
import pytest

from nexus_assets.compiler import graph, sql_files
from nexus_assets.packaged import packaged
from nexus_assets_tests.engines.spark import awkward
from nexus_assets_tests.projects import Folder
from nexus_assets_tests.runtime.test_incremental import contents


def rewrapped(text):
    """Every token on a line of its own, with a comment that looks like code after it."""
    header, _, sql = text.partition("*/\n")
    header = re.sub(
        r"(?m)^(replaces|purges): (?!>)(.*)", lambda key: f"{key[1]}: |-\n  " + "\n  ".join(key[2].split()), header
    )
    code = sql.encode()
    starts = [start for start, _ in duckdb.tokenize(sql)]
    tokens = [code[start:end].decode().strip() for start, end in pairwise([*starts, len(code)])]
    lines = "".join(token if token == "$" else f"{token} -- from scope.events é\n" for token in tokens)
    return f"{header}*/\n{lines}"


def results_day_by_day(project):
    yield contents(awkward.first_day(project).build())
    yield contents(awkward.second_day(project).build())
    awkward.erase(project, awkward.BOB)
    yield contents(project)


@pytest.mark.slow
def test_wrapping_every_line_of_every_model_changes_no_result(tmp_path, monkeypatch):
    monkeypatch.setenv("NEXUS_PROJECT", str(tmp_path / "project"))
    expected = list(results_day_by_day(Folder(tmp_path / "project")))

    shutil.rmtree(tmp_path / "project")
    for file in shutil.copytree(packaged("sql"), tmp_path / "sql").glob("*/**/*.sql"):
        file.write_text(rewrapped(file.read_text()))
    monkeypatch.setattr(sql_files, "packaged", lambda name: tmp_path / name)
    models = sql_files.packaged_models.__wrapped__()
    monkeypatch.setattr(graph, "packaged_models", lambda: models)

    assert list(results_day_by_day(Folder(tmp_path / "project"))) == expected
