import json
import os
import stat
import subprocess
import sys
from collections import Counter
from random import Random

import duckdb
import pytest
from click.testing import CliRunner

from nexus_assets.cli.main import main
from nexus_assets.config.project import load_project
from nexus_assets.delivery import deliver
from nexus_assets.errors import NexusError
from nexus_assets_tests.projects import declaration, record, trait
from nexus_assets_tests.stores.conftest import on_servers
from nexus_assets_tests.stores.servers import PASSWORD

ANN = [*record("email:ann@x.org"), *trait("email:ann@x.org", "name", "Ann Lee")]
BOB = [*record("email:bob@x.org"), *trait("email:bob@x.org", "name", "Bob Roe")]
JOBS = [
    *declaration("email:ann@x.org", "domain:x.org", "membership"),
    *declaration("email:ann@x.org", "email:bob@x.org", "peer"),
]


def to_mart(project, **keys):
    return project.configure(destinations=[{"name": "mart", "database": "app", **keys}])


def send(project):
    """What was written and removed, for each table that had either."""
    loaded = load_project(project.root)
    tables = deliver(loaded, loaded.settings.destinations[0])
    return {each.table: (each.written, each.removed) for each in tables if each.written or each.removed}


def nexus(*arguments):
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 0, result.output
    return result.output


def names(database, table="entities"):
    return [name for (name,) in database.rows(f"select name from {table} where name is not null order by 1")]


def assert_level(project, database):
    for select in (
        "select entity_id, entity_type, name, email from entities",
        "select relationship_id, entity_a_id, entity_b_id from relationships",
        "select identifier_value, entity_id from entity_identifiers_to_entity_id",
    ):
        assert Counter(database.rows(select)) == Counter(project.rows(select))


def test_only_changed_rows_are_written_and_views_survive(project, database):
    assert send(to_mart(project).put(ANN, BOB, JOBS).build())["entities"] == (3, 0)
    database.run("create view named as select name from entities")
    assert send(project) == {}
    assert send(project.put(trait("email:bob@x.org", "Shoe % 'size'", "43"), file="2").build()) == {"entities": (1, 1)}
    column = "`shoe_%_'size'`" if database.kind == "mysql" else '''"shoe_%_'size'"'''
    assert database.rows(f"select name from entities where {column} = '43'") == [("Bob Roe",)]
    assert send(project.configure(traits={"Shoe % 'size'": {"type": "integer"}}).build())
    assert database.rows(f"select {column} from entities where {column} is not null") == [(43,)]
    assert names(database, "named") == ["Ann Lee", "Bob Roe"]
    assert_level(project, database)


@pytest.mark.slow
def test_after_random_changes_the_destination_equals_the_results(project, database):
    random = Random(database.kind)
    to_mart(project).put(ANN, BOB, JOBS)
    for turn in range(4):
        emails = [f"email:u{number}@x.org" for number in random.sample(range(9), 4)]
        rows = [
            record(email, f"user_id:{random.randrange(6)}") + trait(email, "name", f"Ida {turn}") for email in emails
        ]
        send(project.put(*rows, declaration(*emails[:2], "peer"), file=random.choice("ab")).build())
        assert_level(project, database)
    database.run("delete from entities where name = 'Ann Lee'")
    assert send(project) == {"entities": (1, 0)}


def test_merges_and_erasures_arrive_with_their_commands(project, database):
    to_mart(project).put(ANN, BOB, record("user_id:7"))
    assert "Destination mart: rows written: 6, removed: 0." in nexus("build")
    nexus("merge", "bob@x.org", "user_id:7")
    assert database.rows("select count(*) from entity_id_aliases") == project.rows(
        "select count(*) from entity_id_aliases"
    )
    assert len(database.rows("select * from entities")) == 2
    nexus("erase", "ann@x.org", "--yes")
    assert names(database) == ["Bob Roe"]
    assert_level(project, database)
    assert nexus("deliver", "mart") == "Destination mart: up to date.\n"


def test_values_keep_their_meaning_and_a_repeated_row_is_counted(project, database):
    model = f"""
        select 'a' || chr(0) || '😀\\''' as text, 1234567890123456789::hugeint as big, 1.25 as price, true as flag,
            timestamptz '2025-01-01 09:00:00.5+09' as seen, ['x', 'y'] as tags, {{'k': 1}} as nested,
            'inf'::double as ratio, null::varchar as {"long_" * 14}
        from entities"""
    project.write("models/odd.sql", model)
    send(to_mart(project, tables="odd").put(ANN, BOB).build())
    assert send(project.put(ANN).build()) == {"odd": (1, 2)}
    [(text, big, price, flag, seen, tags, nested)] = database.rows(
        "select text, big, price, flag, seen, tags, nested from odd"
    )
    assert text == ("a\ufffd😀\\'" if database.kind == "postgresql" else "a\0😀\\'")
    assert (int(big), float(price), bool(flag)) == (1234567890123456789, 1.25, True)
    assert str(seen).rstrip("0") == "2025-01-01 00:00:00.5"
    assert (tags if isinstance(tags, list) else json.loads(tags), json.loads(nested)) == (["x", "y"], {"k": 1})


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_times_arrive_in_utc_whatever_the_machines_zone(project, database):
    project.write("models/seen.sql", "select timestamptz '2025-01-01 09:00:00+00' as seen_at from entities")
    to_mart(project, tables="seen").put(ANN).build()
    command = [sys.executable, "-c", "from nexus_assets.cli.main import main; main()", "deliver"]
    subprocess.run(command, env=os.environ | {"TZ": "Asia/Tokyo"}, check=True)
    assert database.rows("select seen_at from seen") == [("2025-01-01 09:00:00",)]


def test_a_destination_holds_only_its_types_and_tables(project, database):
    schema = None if database.kind == "sqlite" else f"for_{project.root.parent.name[-8:]}"
    prefix = f"{schema}." if schema else ""
    send(to_mart(project, schema=schema).put(ANN, BOB, JOBS).build())
    send(to_mart(project, schema=schema, entity_types="person", tables=["entities", "relationships"]))
    assert database.rows(f"select distinct entity_type from {prefix}entities") == [("person",)]
    assert database.rows(f"select relationship_type from {prefix}relationships") == [("peer",)]
    assert database.rows(f"select * from {prefix}entity_identifiers_to_entity_id") == []


def test_a_table_that_nexus_did_not_make_is_never_touched(project, database):
    send(to_mart(project, tables="entities").put(ANN).build())
    database.run("create table relationships as select * from entities")
    with pytest.raises(NexusError, match=r"^destination mart: it has a table relationships that Nexus did not make"):
        send(to_mart(project, tables=["entities", "relationships"]).put(BOB).build())
    with pytest.raises(NexusError, match="entities belongs to a destination named mart"):
        send(to_mart(project, name="other", tables="entities"))
    assert names(database) == names(database, "relationships") == ["Ann Lee"]
    database.run("drop table entities", "create table entities as select name from relationships")
    with pytest.raises(NexusError, match="a table entities that Nexus did not make"):
        send(to_mart(project, tables="entities"))


@on_servers
def test_a_connection_cut_in_mid_write_changes_no_table(project, database, relay):
    project.write("models/big.sql", "select name, repeat('x', 999) || n as text from entities, range(2000) as r (n)")
    send(to_mart(project, tables=["entities", "big"]).put(ANN).build())
    project.put(BOB).build()
    relay.limit = 1_000_000
    result = CliRunner().invoke(main, ["deliver"])
    assert result.exit_code == 1
    assert "destination mart: database app: writing failed: " in result.output
    assert PASSWORD not in result.output
    assert names(database) == sorted(set(names(database, "big"))) == ["Ann Lee"]
    relay.limit = None
    assert send(project) == {"entities": (1, 1), "big": (2000, 2000)}


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_a_destination_that_fails_does_not_hold_up_the_others(project, database):
    broken = {"name": "broken", "database": "app", "tables": "entitys"}
    project.configure(destinations=[broken, {"name": "lake", "files": "out"}]).put(ANN)
    result = CliRunner().invoke(main, ["build"])
    assert result.exit_code == 1
    assert "destination broken: There is no result table 'entitys'. Did you mean 'entities'?" in result.output
    assert (project.root / "out/entities.parquet").exists()


@pytest.mark.parametrize("database", ["sqlite", "duckdb"], indirect=True)
def test_files_are_as_private_as_the_sources(project, database):
    project.configure(destinations=[{"name": "mart", "database": "app"}, {"name": "lake", "files": "out"}]).put(ANN)
    next(project.root.glob("app/*/*.csv")).chmod(0o600)
    nexus("build")
    for path in (project.root / database.url.database, project.root / "out/entities.parquet"):
        assert stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.mark.parametrize("place", ["disk", pytest.param("s3", marks=pytest.mark.servers)])
def test_parquet_files_are_replaced_when_their_rows_change(project, place, request, tmp_path):
    bucket = request.getfixturevalue("bucket") if place == "s3" else None

    def to_lake(*tables):
        files = f"{bucket.url}/out" if bucket else "out"
        return project.configure(destinations=[{"name": "lake", "files": files, "tables": list(tables)}])

    def delivered():
        folder = project.root / "out"
        if bucket:
            bucket.store.get(f"{bucket.name}/out", str(folder := tmp_path / "download"), recursive=True)
        found = duckdb.execute("select name from read_parquet(?) order by 1", [str(folder / "entities.parquet")])
        return sorted(path.name for path in folder.glob("*.parquet")), found.fetchall()

    send(to_lake("entities", "relationships", "states").put(ANN, JOBS[1:]).build())
    assert send(project.put(BOB[1:], file="2").build()) == {"entities": (2, 2)}
    (bucket or project).write("out/events.parquet", "theirs")
    with pytest.raises(NexusError, match=r"events\.parquet that Nexus did not make"):
        send(to_lake("entities", "events"))
    assert send(to_lake("entities")) == {"relationships": (0, 1)}
    assert delivered() == (["entities.parquet", "events.parquet"], [("Ann Lee",), ("Bob Roe",)])
