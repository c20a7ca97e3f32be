import json
import stat
import sys
import traceback
from random import Random

import pytest
from click.testing import CliRunner

from nexus_assets import Nexus
from nexus_assets.cli.main import main
from nexus_assets.config.project import load_project
from nexus_assets.errors import NexusError
from nexus_assets.quoting import literal
from nexus_assets.runtime.build import build
from nexus_assets_tests.projects import Folder
from nexus_assets_tests.stores.conftest import Database, on_servers
from nexus_assets_tests.stores.servers import PASSWORD, free_port

USERS = "create table users (id integer primary key, email varchar(99), name varchar(999), changed integer)"
USER = {"type": "person", "identifiers": {"user_id": "id", "email": "email"}, "traits": {"name": "name"}}
TRACKED = {"key": "id", "cursor": "changed"}


def read_users(project, **keys):
    rows = {"database": "app", **({} if keys.keys() & {"query", "table"} else {"table": "users"}), **keys}
    return project.configure(sources=[{"name": "app", "mappings": [{**rows, "entities": {"user": USER}}]}])


def add_users(database, numbers, padding=0):
    rows = ", ".join(f"({each}, 'u{each}@x.org', 'User {each}{'x' * padding}', {each})" for each in numbers)
    database.run(f"insert into users values {rows}")


def names(project):
    return [name for (name,) in project.rows("select name from entities order by 1")]


def results(project):
    """What the project knows, without the entity ids, which depend on its past."""
    traits = """
        select list(distinct identifier_value order by identifier_value), trait_name, trait_value
        from resolved_entity_traits inner join entity_identifiers_to_entity_id using (entity_id)
        group by entity_id, trait_name, trait_value order by all"""
    events = "select event_id, occurred_at, value, properties from events order by all"
    return (
        project.groups(),
        project.rows(traits),
        project.rows(events),
        project.rows("select reason from rejected_rows"),
    )


def files_holding(project, text):
    files = [path for path in project.root.rglob("*") if path.is_file() and path.name != ".env"]
    return [path.name for path in files if text.encode() in path.read_bytes()]


AWKWARD = {
    "postgresql": (
        "code text, big numeric(38, 0), seen timestamptz, local_time timestamp, total numeric(9, 2), emails text[], "
        "details jsonb",
        "'2025-01-31 23:30:00.12-05'",
        "array['a@x.org', 'b@x.org']",
    ),
    "duckdb": (
        "code text, big hugeint, seen timestamptz, local_time timestamp, total decimal(9, 2), emails text[], "
        "details json",
        "'2025-01-31 23:30:00.12-05'",
        "['a@x.org', 'b@x.org']",
    ),
    # The server's clocks are nine hours ahead.
    "mysql": (
        "code text, big decimal(38, 0), seen timestamp(2) null, local_time datetime, total decimal(9, 2), emails json, "
        "details json",
        "'2025-02-01 13:30:00.12'",
        """'["a@x.org", "b@x.org"]'""",
    ),
    "sqlite": (
        "code text, big text, seen text, local_time text, total real, emails json, details json",
        "'2025-01-31T23:30:00.12-05:00'",
        """'["a@x.org", "b@x.org"]'""",
    ),
}
DETAILS = {"plan": {"name": "Zoë's", "seats": 12345678901234567890}, "guests": [{"email": "g@x.org"}]}
AS_JSON = {
    "code": "00417",
    "big": 12345678901234567890123,
    "seen": "2025-02-01T04:30:00.12Z",
    "local_time": "2025-06-01 12:00:00",
    "total": 1.25,
    "emails": ["a@x.org", "b@x.org"],
    "details": DETAILS,
}


def awkward_source(**rows):
    user = {
        "type": "person",
        "identifiers": {"code": "code", "big": "big", "email": "emails"},
        "traits": {"plan": "details.plan.name", "seats": "details.plan.seats", "total": "total"},
    }
    guest = {"type": "person", "identifiers": {"email": {"each": "details.guests.email"}}}
    mappings = [
        {
            **rows,
            "occurred_at": column,
            "event": {"name": column, "id": "code", "value": "total", "properties": {"plan": "details.plan"}},
            "entities": {"user": user, "guest": guest},
        }
        for column in ("seen", "local_time")
    ]
    return {"name": "app", "timezone": "Europe/Berlin", "mappings": mappings}


def awkward_results(root):
    """Those of the same row in a JSON file."""
    folder = Folder(root).write("rows.jsonl", json.dumps(AS_JSON, ensure_ascii=False))
    return results(folder.configure(sources=[awkward_source(files="rows.jsonl")]).build())


def test_awkward_values_give_what_they_give_in_a_file(project, database, tmp_path):
    columns, seen, emails = AWKWARD[database.kind]
    details = literal(json.dumps(DETAILS, ensure_ascii=False))
    database.run(f"create table things ({columns})")
    assert project.configure(sources=[awkward_source(database="app", table="things")]).build().groups() == []
    row = f"'00417', '{AS_JSON['big']}', {seen}, '2025-06-01 12:00:00', 1.25, {emails}, {details}"
    database.run(f"insert into things values ({row})", "insert into things (code) values (null)")
    found = results(project.build())
    assert found == awkward_results(tmp_path / "file")
    assert found[0] == ["big:12345678901234567890123 code:00417 email:a@x.org email:b@x.org", "email:g@x.org"]
    assert [str(event[1]) for event in found[2]] == ["2025-06-01 10:00:00", "2025-02-01 04:30:00.120000"]


@pytest.mark.parametrize("database", [pytest.param("postgresql", marks=pytest.mark.servers)], indirect=True)
def test_postgresql_own_types_are_read_as_they_print(project, database):
    database.run(
        "create type mood as enum ('glad', 'sad')",
        """create table "Odd" as select 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid as id, 'glad'::mood as mood,
        array['glad', 'sad']::mood[] as moods, '10.0.0.1'::cidr as net, interval '2 days' as wait,
        'infinity'::timestamp as ends, 42.00 as whole""",
    )
    traits = {name: name for name in ("mood", "moods", "net", "wait", "ends", "whole")}
    user = {"type": "person", "identifiers": {"user_id": "id"}, "traits": traits}
    mapping = {"database": "app", "table": "public.Odd", "entities": {"user": user}}
    project.configure(sources=[{"name": "app", "mappings": [mapping]}]).build()
    assert project.groups() == ["user_id:a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"]
    assert dict(project.rows("select trait_name, trait_value from resolved_entity_traits")) == {
        "mood": "glad",
        "moods": "glad, sad",
        "net": "10.0.0.1/32",
        "wait": "2 days",
        "whole": "42",
    }


@pytest.mark.slow
@pytest.mark.parametrize("keys", [{}, TRACKED], ids=["whole", "cursor"])
def test_after_random_changes_a_build_equals_one_from_a_file(project, database, tmp_path, keys):
    random, clock = Random(database.kind), 9
    database.run(USERS)
    add_users(database, range(1, 10))
    read_users(project, **keys).build()
    for turn in range(3):
        for number in random.sample(range(1, 13), 3):
            # The clock may stand still, and a new row may come with an old time or with none.
            clock += random.randrange(2)
            is_new = not database.rows(f"select 1 from users where id = {number}")
            changed = random.choice([clock, 0, "null"]) if is_new else clock
            database.run(f"delete from users where id = {number}")
            if is_new or random.random() < 0.7:
                email = f"u{random.randrange(12)}@x.org"
                database.run(f"insert into users values ({number}, '{email}', 'Ann Lee {turn}', {changed})")
        project.build()
    lines = [",".join(map(str, row)) for row in database.rows("select id, email, name from users")]
    fresh = Folder(tmp_path / "fresh").write("users.csv", "\n".join(["id,email,name", *lines]))
    fresh.configure(sources=[{"name": "app", "mappings": [{"files": "users.csv", "entities": {"user": USER}}]}])
    assert results(project) == results(fresh.build())
    assert not project.build().outcome.steps


def test_a_second_change_in_one_tick_and_a_new_column_arrive(project, database):
    database.run(USERS)
    add_users(database, [1, 2])
    read_users(project, **TRACKED).build()
    database.run("update users set name = 'Again' where id = 2")
    assert names(project.build()) == ["Again", "User 1"]
    database.run("alter table users rename column name to old", "alter table users add name varchar(9) default 'New'")
    assert names(project.build()) == ["New", "New"]


@pytest.mark.slow
@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_a_decision_passes_the_held_removal_of_a_database(project, database):
    database.run(USERS)
    add_users(database, range(1, 41))
    read_users(project).build().configure(sources=[], databases={})
    result = CliRunner().invoke(main, ["merge", "user_id:1", "user_id:2"], catch_exceptions=False)
    assert "The build is held" in result.stderr
    assert len(project.groups()) == 39


def test_a_change_arrives_whatever_the_columns_are_called(project, database):
    database.run(USERS.replace("changed integer", "batch integer, given integer"))
    database.run("insert into users values (1, 'a@x.org', 'Ann', 7, 7)")
    read_users(project).build()
    database.run("update users set name = 'Again'")
    assert names(project.build()) == ["Again"]


def test_no_row_of_one_database_is_kept_for_another_with_the_same_keys(project):
    for name in ("Masked", "Real"):
        database = Database(f"sqlite:///{project.root}/{name}.db")
        database.run(USERS, f"insert into users values (1, 'a@x.org', '{name}', 1), (2, 'b@x.org', '{name}', 2)")
        read_users(project.configure(databases={"app": database.address}), **TRACKED)
        assert names(project.build()) == [name, name]


@on_servers
def test_a_cursor_spares_the_rows_that_have_not_changed(project, database, relay):
    database.run(USERS)
    add_users(database, range(2000), padding=500)
    read_users(project, **TRACKED).build()
    first, relay.total = relay.total, 0
    database.run("update users set name = 'Changed', changed = 10000 where id = 7", "delete from users where id = 8")
    assert len(names(project.build())) == 1999
    assert names(project)[0] == "Changed"
    assert relay.total < first / 3


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_the_kept_copy_is_private_and_goes_with_the_first_erasure(project, database):
    database.run(USERS)
    add_users(database, [1, 2])
    read_users(project, **TRACKED).build()
    [copy] = (project.root / ".nexus/fetched").iterdir()
    assert stat.S_IMODE(copy.stat().st_mode) == 0o600
    erased = CliRunner().invoke(main, ["erase", "u1@x.org", "--yes"])
    assert (erased.exit_code, "app:users" in erased.output) == (0, True)
    add_users(database, [3])
    assert names(project.build()) == ["User 2", "User 3"]
    assert [path for path in (project.root / ".nexus").rglob("*") if "fetched" in str(path)] == []


def test_a_query_serves_as_a_mapping_a_table_and_a_raw_alias(project, database):
    database.run(USERS)
    add_users(database, [1, 2])
    query = "select * from users where email like 'u1%' and name != ';'; -- only the first"
    identifiers = "select 'person' as entity_type, 'email' as identifier_type, email as identifier_value from users"
    project.write(
        "events.sql", "select id as event_id, '2025-01-01' as occurred_at, name as event_name from people"
    ).configure(
        sources=[
            {
                "name": "app",
                "mappings": [{"database": "app", "query": query, "entities": {"user": USER}}],
                "raw": {"people": {"database": "app", "table": "users"}},
                "tables": {
                    "events": {"sql": "events.sql"},
                    "entity_identifiers": {"database": "app", "query": identifiers},
                },
            }
        ]
    )
    assert project.build().groups() == ["email:u1@x.org user_id:1", "email:u2@x.org"]
    add_users(database, [3])
    assert project.build().rows("select event_name from events order by 1") == [(f"User {n}",) for n in (1, 2, 3)]


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    ("url", "keys", "message"),
    [
        ("${APP_URL}", {"table": "main.userz"}, "app:main.userz: there is no such table. Did you mean 'users'"),
        ("${APP_URL}", {"query": "delete from users"}, "database app: reading failed: .*syntax"),
        ("${APP_URL}", {"key": "id", "cursor": "chnged"}, "no column 'chnged' for key or cursor. Did you mean"),
        ("${OTHER_URL}", {}, "database app: OTHER_URL is not set"),
        ("sqlite:///missing.db", {}, "database app: there is no file"),
        ("duckdb:///nexus.duckdb", {}, "the project's own warehouse"),
        ("postgresql://u:pass@word@127.0.0.1/x", {}, "as %40$"),
        ("host=127.0.0.1 password=secret", {}, "not a URL such as postgresql://user:password@host/name$"),
        ("snowflake://u:p@127.0.0.1/x", {}, "pip install snowflake-sqlalchemy"),
    ],
)
def test_a_mistake_in_naming_rows_is_explained(project, database, url, keys, message):
    database.run(USERS)
    with pytest.raises(NexusError, match=message):
        read_users(project.configure(databases={"app": url}), **keys).build()


def test_a_missing_driver_names_its_install_command(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "pymysql", None)
    project.configure(databases={"app": f"mysql://u@127.0.0.1:{free_port()}/x"})
    with pytest.raises(NexusError, match=r'database app: needs a driver.*pip install "\.\[mysql\]"'):
        read_users(project).build()


@on_servers
def test_a_failure_of_the_server_is_clear_and_loses_nothing(project, database, relay):
    database.run(USERS)
    add_users(database, range(2000), padding=500)
    before, working = names(read_users(project).build()), (project.root / ".env").read_text()
    add_users(database, [2000])
    failures = [
        (working.replace(str(relay.port), str(free_port())), None, "cannot connect: .*refused"),
        (working.replace(PASSWORD, f"{PASSWORD}-not"), None, "cannot connect: .*(password|denied)"),
        (working, 500_000, "reading failed: "),
    ]
    for variables, relay.limit, message in failures:
        with pytest.raises(NexusError, match=f"^database app: {message}") as failure:
            project.write(".env", variables).build()
        assert PASSWORD not in "".join(traceback.format_exception(failure.value))
        assert names(project) == before
        assert files_holding(project, PASSWORD) == []
    relay.limit = None
    assert len(names(project.build())) == 2001
    assert PASSWORD not in str(project.rows("from catalog.entity") + project.rows("from work.inputs"))


def test_init_drafts_a_project_from_the_tables_and_keeps_the_password_apart(database, tmp_path):
    database.run(USERS, "create table settings (choice varchar(9))")
    add_users(database, [1, 2, 3])
    if database.kind in ("postgresql", "duckdb"):
        database.run('create schema "Crm"', """create table "Crm"."Open Leads" as select 'u4@x.org' as email""")
    (root := tmp_path / "new").mkdir()
    (root / ".gitignore").write_text("mine")
    result = CliRunner().invoke(main, ["init", str(root), database.address])
    assert result.exit_code == 0, result.output
    assert "settings: not mapped" in result.output
    assert PASSWORD not in result.output + (root / "nexus.yaml").read_text()
    if database.url.password:
        assert stat.S_IMODE((root / ".env").stat().st_mode) == 0o600
        assert (root / ".gitignore").read_text().split() == ["mine", ".env"]
    build(load_project(root))
    assert Nexus(root).counts()["person"] == (4 if database.kind in ("postgresql", "duckdb") else 3)
    assert stat.S_IMODE((root / "nexus.duckdb").stat().st_mode) == 0o600 or not database.url.password
