"""The catalog lists files and tables, keeps their ids, and has constraints that the database enforces."""

import shutil

import duckdb
import pytest

from nexus_assets_tests.projects import Folder

IDENTIFIERS = "entity_type,identifier_type,identifier_value\nperson,email,ann@x.example\n"
MAIL = "From a Mon Mar  3 14:02:00 2025\nMessage-ID: <1@x>\nDate: Mon, 3 Mar 2025 09:02:00 -0500\nFrom: a@x.example\n\n"
PEOPLE = {"files": "crm/*", "entities": {"person": {"type": "person", "identifiers": {"email": "email"}}}}
SOURCES = [
    {
        "name": "crm",
        "mappings": [PEOPLE, PEOPLE | {"files": "crm/*.csv", "event": {"name": "seen"}, "as_of": "2025-01-01"}],
    },
    {"name": "mail", "connector": "gmail", "files": "mail.mbox"},
    {"name": "shop", "raw": {"ids": "shop.csv"}, "tables": {"entity_identifiers": {"sql": "shop.sql"}}},
]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("catalog")).configure(sources=SOURCES)
    folder.write("crm/ann's.csv", "email\nann@x.example\n").write("crm/export", '{"email": "bo@x.example"}')
    folder.write("mail.mbox", MAIL).write("shop.csv", IDENTIFIERS).write("shop.sql", "select * from ids")
    duckdb.sql("select 'cy@x.example' as email").to_parquet(str(folder.root / "crm/more.parquet"))
    return folder.build()


@pytest.fixture
def copy(built, project):
    shutil.copytree(built.root, project.root, dirs_exist_ok=True)
    return project


def catalog(folder):
    return {row[1]: row for row in folder.rows("select * from catalog.entity")}


def migrations(folder):
    return folder.rows(
        "select inserted_count, updated_count, deleted_count from catalog.migration order by migration_id"
    )


def test_each_file_is_listed_once_with_its_type_and_source(built):
    assert built.rows("select source, name, type from catalog.entity where source != 'nexus' order by all") == [
        ("crm", "crm/ann's.csv", "delimited_file"),
        ("crm", "crm/export", "json_file"),
        ("crm", "crm/more.parquet", "parquet_file"),
        ("mail", "mail.mbox", "mailbox_file"),
        ("shop", "shop.csv", "delimited_file"),
        ("shop", "shop.sql", "staging_table"),
    ]
    assert catalog(built)["crm/ann's.csv"][2:4] == (
        "Read by crm.mappings[0], crm.mappings[1].",
        "Holds entities (person); events.",
    )


def test_every_result_table_is_listed_and_described(built):
    listed = built.rows("""
        select name from catalog.entity
        where source = 'nexus' and description != '' and business_description != '' order by 1""")
    assert listed == built.rows("""
        select if(table_schema = 'main', '', 'catalog.') || table_name from information_schema.tables
        where table_schema in ('main', 'catalog') and not starts_with(table_name, 'nexus_') order by 1""")
    assert catalog(built)["entities"][4] == "dimension_type_1_table"


@pytest.mark.parametrize(
    ("values", "broken"),
    [
        ("1, 'new', 'json_file', 'crm'", "primary key"),
        ("999, 'entities', 'json_file', 'nexus'", "unique"),
        ("999, 'new', 'papyrus', 'crm'", "foreign key"),
        ("999, 'new', 'json_file', null", "NOT NULL"),
    ],
)
def test_the_database_refuses_a_row_that_breaks_a_constraint(copy, values, broken):
    with duckdb.connect(copy.root / "nexus.duckdb") as db, pytest.raises(duckdb.ConstraintException, match=broken):
        db.execute(f"insert into catalog.entity (entity_id, name, type, source, insert_date) values ({values}, now())")


def test_new_rows_in_a_file_and_a_full_refresh_alter_nothing(built, copy):
    copy.write("crm/ann's.csv", "email\nann@x.example\ndi@x.example\n").build(full_refresh=True)
    assert "email:di@x.example" in copy.ids()
    assert catalog(copy) == catalog(built)
    assert migrations(copy) == migrations(built)


@pytest.mark.slow
def test_a_migration_touches_only_what_changed_and_no_id_is_given_twice(built, copy):
    before = catalog(built)
    copy.write("crm/b.csv", "email\nb@x.example\n").write("crm/export", "email\nbo@x.example\n").build()
    after = catalog(copy)
    assert {name for name in after if after[name] != before.get(name)} == {"crm/b.csv", "crm/export"}
    applied_at = copy.value("select applied_at from catalog.migration where migration_id = 2")
    old, new = before["crm/export"], after["crm/export"]
    assert (new[0], new[4], *new[6:]) == (old[0], "delimited_file", old[6], applied_at, 1, 2)
    assert (after["crm/b.csv"][0], *after["crm/b.csv"][6:]) == (len(before) + 1, applied_at, None, 2, None)

    (copy.root / "crm/b.csv").unlink()
    assert "crm/b.csv" not in catalog(copy.build())
    assert catalog(copy.write("crm/c.csv", "email\nc@x.example\n").build())["crm/c.csv"][0] == len(before) + 2
    assert migrations(copy) == [(len(before), 0, 0), (1, 1, 0), (0, 0, 1), (1, 0, 0)]
