import pytest

from nexus_assets.errors import NexusError

IDS = "'person' as entity_type, 'email' as identifier_type"
ENDS = {
    f"entity_{end}_{part}": value
    for end in "ab"
    for part, value in (("type", "person"), ("identifier_type", "id"), ("identifier", end))
}


def write(folder, name, select):
    folder.db.execute(f"copy ({select}) to '{folder.root / name}'")


every_format = pytest.mark.parametrize("name", ["in.parquet", "in.csv", "in.jsonl"])


@every_format
def test_empty_values_are_absent_and_missing_ones_are_rejected(folder, name):
    rows = "('person', 'a@x.org'), ('person', ''), ('person', ' '), ('person', null), (' ', 'b@x.org')"
    write(
        folder,
        name,
        f"select *, 'email' as identifier_type from (values {rows}) t(entity_type, identifier_value)",
    )
    folder.read(f"tables: {{entity_identifiers: {name}}}")
    assert folder.rows("entity_identifiers", "identifier_value, is_implied") == [("a@x.org", "true")]
    assert folder.rejections() == [("missing value", "entity_type", None)]


@every_format
@pytest.mark.parametrize("time", ["timestamp '2024-01-02 09:00'", "timestamptz '2024-01-02 00:00Z'", "1704153600"])
def test_times_end_in_utc(folder, name, time):
    write(folder, name, f"select 7 as event_id, {time} as occurred_at, 'paid' as event_name, 1.5 as value")
    folder.read(f"{{timezone: Asia/Tokyo, tables: {{events: {name}}}}}")
    assert folder.rows("events", "event_id, occurred_at, value") == [("7", "2024-01-02 00:00:00", "1.5")]


@every_format
def test_relationships_take_defaults_and_reject_what_makes_no_sense(folder, name):
    ends = ", ".join(f"'{value}' as {column}" for column, value in ENDS.items())
    rows = "('x', null, null), ('y', 'Bidirectional', false), ('z', 'sideways', true)"
    columns = "relationship_type, relationship_direction, is_active"
    write(folder, name, f"select {ends}, * from (values {rows}) t({columns})")
    folder.read(f"tables: {{relationship_declarations: {name}}}")
    assert folder.rows("relationship_declarations", columns) == [
        ("x", "a_to_b", "true"),
        ("y", "bidirectional", "false"),
    ]
    assert folder.rejections() == [("unknown direction", "relationship_direction", "sideways")]


@pytest.mark.parametrize("suffix", ["parquet", "csv", "jsonl"])
def test_each_file_says_for_itself_whether_it_has_edge_ids(folder, suffix):
    write(folder, f"in1.{suffix}", f"select {IDS}, 'a' as identifier_value, 1 as edge_id, 'x' as extra")
    write(folder, f"in2.{suffix}", f"select 'b' as identifier_value, {IDS}")
    write(folder, f"in3.{suffix}", f"select {IDS}, 'c' as identifier_value, null::int as edge_id")
    folder.read("tables: {entity_identifiers: in*}")
    assert folder.rows("entity_identifiers", "input_key, identifier_value, edge_id, is_implied") == [
        ("1", "a", "1", "false"),
        ("2", "b", None, "true"),
        ("3", "c", None, "false"),
    ]


def test_clean_parquet_is_read_where_it_lies(folder):
    write(
        folder,
        "in.parquet",
        f"select {IDS}, 'a' as identifier_value, 'plan' as trait_name, 'pro' as trait_value",
    )
    assert folder.read("tables: {entity_traits: in.parquet}").traits() == [("a", "plan", "pro")]
    assert folder.selects.keys() == {"entity_traits", "row_counts"}
    assert folder.db.execute("show all tables").fetchall() == []


def test_an_event_needs_a_readable_time(folder):
    folder.write("in.csv", "event_id,occurred_at,event_name\n1,2024-01-02,a\n2,soon,a\n3,,a\n")
    assert folder.read("tables: {events: in.csv}").rows("events", "event_id") == ["1"]
    assert folder.rows("rejections", "event_id, reason") == [("2", "unreadable time"), ("3", "missing value")]


def test_a_file_of_unreadable_times_asks_for_their_format(folder):
    folder.write("in.csv", "event_id,occurred_at,event_name\n" + "1,2024_01_02,a\n" * 10)
    with pytest.raises(NexusError, match=r"in.csv, occurred_at: .*set date_format"):
        folder.read("tables: {events: in.csv}")
    with pytest.raises(NexusError, match=r"date_format: .*%Q"):
        folder.read("{date_format: '%Q', tables: {events: in.csv}}")
    folder.read("{date_format: '%Y_%m_%d', tables: {events: in.csv}}")
    assert folder.rows("events", "distinct occurred_at") == ["2024-01-02 00:00:00"]


@every_format
def test_a_missing_column_is_named_with_its_nearest_spelling(folder, name):
    write(folder, name, f"select {IDS}, 'a' as identifer_value")
    with pytest.raises(NexusError, match=f"{name}: no column 'identifier_value'. Did you mean 'identifer_value'"):
        folder.read(f"tables: {{entity_identifiers: {name}}}")


SQL_SOURCE = "{raw: {orders: orders.csv, shops: shops.parquet}, tables: {events: {sql: events.sql}}}"


def write_sql_source(folder, sql):
    folder.write("orders.csv", "No;At\n007;2024-01-02T10:00:00+02:00\n")
    folder.parquet("shops.parquet", "select {'name': 'main'} as shop")
    folder.write("events.sql", sql)


def test_a_sql_table_selects_from_raw_files(folder):
    sql = """-- Orders; déjà paid.
        with orders as (select * from orders)
        select create_nexus_id('event', ["No", shop.name]) as event_id, "At" as occurred_at, ';' as event_name
        from orders, shops; -- done"""
    write_sql_source(folder, sql)
    [(digest,)] = folder.db.execute("select md5('007-main')").fetchall()
    assert folder.read(SQL_SOURCE).rows("events", "event_id, occurred_at") == [(f"evt_{digest}", "2024-01-02 08:00:00")]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("select nope from orders", "nope"),
        ("select 1; drop table x", "one SELECT"),
        ("selec", "syntax error"),
    ],
)
def test_a_bad_sql_table_is_named(folder, sql, message):
    write_sql_source(folder, sql)
    with pytest.raises(NexusError, match=f"events.sql: .*{message}"):
        folder.read(SQL_SOURCE)


def test_a_dbt_table_is_read_from_the_database(folder):
    source, settings = "tables: {entity_identifiers: {dbt: ids}}", {"dbt": {"project_dir": "dbt"}}
    with pytest.raises(NexusError, match="dbt model ids"):
        folder.read(source, **settings)
    folder.db.execute(f"create table ids as select {IDS}, 'a' as identifier_value")
    assert folder.read(source, **settings).identifiers() == ["a"]
