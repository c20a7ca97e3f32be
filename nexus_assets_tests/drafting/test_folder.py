import json
import sqlite3

import duckdb
import jsonschema
import pytest
import yaml

from nexus_assets.config.project import load_project
from nexus_assets.drafting import folder
from nexus_assets.packaged import packaged
from nexus_assets.sources.feeds import list_inputs
from nexus_assets_tests.drafting import samples

TOOLING = {".gitignore", "dagster.yaml", "nexus.schema.json", "nexus.yaml", "workspace.yaml"}


def names_in(root):
    return {path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file()}


def save(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def test_a_project_with_no_files_builds(drafted):
    assert drafted({})("select count(*) from entities") == [0]


def test_files_are_copied_and_the_draft_fits_its_schema(nexus, tmp_path):
    files = {"contacts.csv": samples.CONTACTS, "a/mail.mbox": samples.MBOX, "b/mail.mbox": samples.MBOX}
    save(tmp_path, files)
    output = nexus("init", "new", *files, "contacts.csv").output
    assert "contacts.csv: contact rows, each with contact (by contacts_id, email, phone)." in output
    root = tmp_path / "new"
    copies = {"sources/contacts/contacts.csv", "sources/gmail/mail.mbox", "sources/gmail/2-mail.mbox"}
    assert names_in(root) == TOOLING | copies
    text = (root / "nexus.yaml").read_text()
    assert text.startswith("# yaml-language-server: $schema=nexus.schema.json\n")
    jsonschema.validate(yaml.safe_load(text), json.loads((root / "nexus.schema.json").read_text()))


@pytest.mark.parametrize("name", ["nexus.yaml", "sources/contacts/contacts.csv"])
def test_a_file_in_the_way_stops_init_before_it_writes(nexus, tmp_path, name):
    save(tmp_path, {"contacts.csv": samples.CONTACTS, f"new/{name}": "mine"})
    result = nexus("init", "new", "contacts.csv")
    assert (result.exit_code, "exists already" in result.output) == (1, True)
    assert names_in(tmp_path / "new") == {name}
    assert (tmp_path / "new" / name).read_text() == "mine"


def test_a_gitignore_that_was_there_is_kept(nexus, tmp_path):
    save(tmp_path, {"new/.gitignore": "mine"})
    assert ".gitignore was there already" in nexus("init", "new").output
    assert (tmp_path / "new/.gitignore").read_text() == "mine"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("1,ann@x.org\n2,bo@x.org\n", "first row is data"),
        ("Ann <ann@x.org>\nbo@x.org\n", "first row is data"),
    ],
)
def test_an_unusable_file_is_named_and_leaves_no_folder(nexus, tmp_path, text, cause):
    save(tmp_path, {"people.csv": text})
    output = nexus("init", "new", "people.csv").output
    assert "people.csv" in output
    assert cause in output
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(("name", "connect"), [("SQLite", sqlite3.connect), ("DuckDB", duckdb.connect)])
def test_a_database_file_is_named_for_what_it_is(nexus, tmp_path, name, connect):
    db = connect(tmp_path / "app.db")
    db.execute("create table users (id integer)")
    db.close()
    assert f"app.db: it is a {name} database" in nexus("init", "new", "app.db").output


def test_a_folder_is_drafted_without_the_files_that_hold_no_data(nexus, tmp_path):
    files = {
        "contacts.csv": samples.CONTACTS,
        "mail/hello.eml": samples.MBOX.partition("\n")[2],
        "guide.pdf": "%PDF-1.7",
    }
    save(tmp_path / "exports", files | {".DS_Store": "", "_dlt_loads/1.jsonl": '{"load_id": 1}'})
    assert "Passed over exports/guide.pdf: it is a PDF" in nexus("init", "new", "exports").output
    assert names_in(tmp_path / "new") == TOOLING | {"sources/contacts/contacts.csv", "sources/gmail/hello.eml"}


def test_one_damaged_load_among_many_is_passed_over(nexus, tmp_path):
    loads = {
        f"{1740808800 + number}.12.ab.jsonl": f'{{"id": {number}, "email": "{number}@x.org"}}\n' for number in range(5)
    }
    damaged = "1740808802.34.cd.jsonl"
    save(tmp_path / "users", loads | {damaged: '{"id": 7, "email": "7@x.org"}\n{"id": 8, "em'})
    assert f"Passed over users/{damaged}, line 2: malformed JSON" in nexus("init", "new", "users").output
    assert names_in(tmp_path / "new") == TOOLING | {f"sources/users/{name}" for name in loads}


def test_a_failure_after_drafting_leaves_no_folder(nexus, tmp_path, monkeypatch):
    save(tmp_path, {"contacts.csv": samples.CONTACTS})
    monkeypatch.setattr(folder, "config_schema", lambda: {}["key"])
    with pytest.raises(KeyError):
        nexus("init", "new", "contacts.csv")
    assert not (tmp_path / "new").exists()


def test_the_demo_is_a_whole_project(nexus, tmp_path):
    assert nexus("init", "--demo", "new").exit_code == 0
    assert names_in(tmp_path / "new") >= TOOLING
    assert list_inputs(load_project())


def test_a_built_demo_is_copied_without_its_results(nexus, tmp_path, monkeypatch):
    save(
        tmp_path / "data",
        dict.fromkeys(["nexus.yaml", "a/b.csv", "nexus.duckdb", "nexus.duckdb.wal", ".nexus/lock"], ""),
    )
    monkeypatch.setattr(folder, "packaged", lambda name: tmp_path / name if name == "data" else packaged(name))
    nexus("init", "--demo", "new")
    assert names_in(tmp_path / "new") == TOOLING | {"a/b.csv"}
