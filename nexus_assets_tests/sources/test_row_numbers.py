"""A rejection, or a link that has no event, leads to its row."""

import io
import json

import duckdb
import openpyxl

from nexus_assets import Nexus


def contacts(*files, **options):
    entities = {"contact": {"type": "person", "identifiers": {"crm_id": "id", "email": "email"}}}
    return [{"files": pattern, "entities": entities, **options} for pattern in files]


def test_a_rejection_has_its_row_in_every_format(project):
    rows = [{"id": "7", "email": "a@x.org"}, {"id": "8", "email": "bad"}]
    project.write("tidy/1.csv", 'id,email,note\n1,a@x.org,"two\nlines"\n2,bad,\n3,b@x.org,\n')
    project.write("tidy/2.csv", "id,email,note\n4,bad,skip\n5,bad,\n")
    project.write("untidy.csv", "Contacts\n\nid,email\n6,a@x.org\n\n9,bad\n\nTotal,2\n")
    for name in ("1", "2"):
        project.write(f"lines/{name}.jsonl", "\n".join(map(json.dumps, rows)))
    project.write("nested.json", json.dumps({"data": rows}))
    duckdb.sql(f"copy (from '{project.root}/lines/1.jsonl') to '{project.root}/typed.parquet'")
    workbook, content = openpyxl.Workbook(), io.BytesIO()
    for cell, value in {"B3": "id", "C3": "email", "B4": "10", "C4": "bad"}.items():
        workbook.active[cell] = value
    workbook.save(content)
    project.write("sheet.xlsx", content.getvalue())
    project.write("table.csv", "entity_type,identifier_type,identifier_value\nperson,email,bad\n,email,a@x.org\n")
    mappings = [
        *contacts("tidy/*.csv", where="note is distinct from 'skip'"),
        *contacts("untidy.csv", "lines/*.jsonl", "typed.parquet", "sheet.xlsx"),
        *contacts("nested.json", root="data"),
    ]
    tables = {"entity_identifiers": "table.csv"}
    project.configure(sources=[{"name": "crm", "mappings": mappings}, {"name": "app", "tables": tables}]).build()
    assert project.rows("select file, file_row, field from rejected_rows order by all") == [
        ("lines/1.jsonl", 2, "email"),
        ("lines/2.jsonl", 2, "email"),
        ("nested.json", 2, "email"),
        ("sheet.xlsx", 4, "email"),
        ("table.csv", 2, "email"),
        ("table.csv", 3, "entity_type"),
        ("tidy/1.csv", 3, "email"),
        ("tidy/2.csv", 3, "email"),
        ("typed.parquet", 2, "email"),
        ("untidy.csv", 6, "email"),
        ("untidy.csv", 8, "row"),
    ]


def test_a_parquet_column_named_file_index_does_not_say_which_file_a_row_is_in(project):
    for name in "12":
        select = f"select '{name}' as id, 'bad' as email, 0 as file_index"
        duckdb.sql(f"copy ({select}) to '{project.root}/{name}.parquet'")
    project.configure(sources=[{"name": "crm", "mappings": contacts("*.parquet")}]).build()
    assert project.rows("select file from rejected_rows order by all") == [("1.parquet",), ("2.parquet",)]


def test_a_link_follows_its_row_when_rows_only_move_and_nothing_is_resolved_again(project):
    project.configure(sources=[{"name": "crm", "mappings": contacts("contacts.csv")}])
    for text, row in (("1,a@x.org\n2,b@x.org\n", 3), ("2,b@x.org\n1,a@x.org\n", 2)):
        project.write("contacts.csv", "id,email\n" + text).build()
        [step] = Nexus().explain("crm_id:2", "b@x.org").steps
        assert step.evidence == f"crm, contacts.csv, row {row}"
    assert project.outcome.entry.resolved_types == frozenset()
