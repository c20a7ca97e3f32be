import os
from datetime import datetime

import pytest

from nexus_assets.config.project import load_project
from nexus_assets.errors import NexusError
from nexus_assets.runtime.loading import watched_model_files
from nexus_assets.sources.feeds import composite_types, list_inputs, watched_files
from nexus_assets.sources.file_order import has_order

SNAPSHOTS = "mappings: [{files: '**/*.csv', snapshot: true, event: {name: seen}, as_of: %s}]"


def fingerprint(folder, source, **settings):
    return list_inputs(folder.configure(source, **settings))[0].fingerprint


def test_each_data_file_is_listed_once(folder):
    for name in ["a.csv", "B.CSV", "~$a.csv", ".hidden.csv", "a.csv~", "a.csv.crdownload", "_SUCCESS", "x/y"]:
        folder.write(f"in/{name}", "")
    for globs in ["[in/*, ./in/a.csv]", "'in/*.csv'"]:
        inputs = list_inputs(folder.configure(f"tables: {{events: {globs}}}"))
        assert [each.path for each in inputs] == ["in/a.csv", "in/B.CSV"]


def test_a_glob_passes_over_the_files_that_nexus_keeps_in_the_project(folder):
    for name in ["a.csv", "overrides.csv", "suppressions.json", "nexus.schema.json", "nexus.duckdb", "x/overrides.csv"]:
        folder.write(name, "")
    inputs = list_inputs(folder.configure("tables: {events: '**/*'}"))
    assert [each.path for each in inputs] == ["a.csv", "x/overrides.csv"]


def test_a_folder_with_brackets_in_its_name_means_itself(folder):
    folder.write("export [1]/a.csv", "")
    folder.write("export 1/b.csv", "")
    inputs = list_inputs(folder.configure("tables: {events: 'export [1]'}"))
    assert [each.path for each in inputs] == ["export [1]/a.csv"]


def test_a_glob_that_matches_nothing_fails_a_build_but_not_a_watcher(folder):
    folder.write("events.csv", "")
    project = folder.configure("tables: {events: [events.csv, event.csv]}")
    with pytest.raises(NexusError, match=r"crm.events: no file matches event.csv. Did you mean 'events.csv'"):
        list_inputs(project)
    assert watched_files(project) == [folder.root / "events.csv"]


def test_a_fingerprint_follows_what_changes_the_rows_and_nothing_else(folder, tmp_path):
    folder.write("a.csv", "1")
    source = "tables: {events: a.csv}"
    first = fingerprint(folder, source)
    folder.root = folder.root.rename(tmp_path / "moved")
    assert fingerprint(folder, source) == first
    assert fingerprint(folder, "tables: {events: a.*, touchpoints: a.csv}") == first
    assert fingerprint(folder, source + "\ntimezone: Asia/Tokyo") != first
    assert fingerprint(folder, source, traits={"seats": {"type": "integer"}}) != first
    folder.write("a.csv", "12")
    assert fingerprint(folder, source) != first


def test_a_file_replaced_by_one_of_the_same_size_and_time_is_stale(folder):
    file, source = folder.root / "a.csv", "tables: {events: a.csv}"
    file.write_text("1")
    before, first = file.stat(), fingerprint(folder, source)
    # The clock that dates files moves in steps.
    while file.stat().st_ctime_ns == before.st_ctime_ns:
        file.write_text("2")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert fingerprint(folder, source) != first


@pytest.mark.parametrize(
    ("names", "is_clear"),
    [
        (["a.csv", "a (1).csv.gz", "A (2).csv", "a (10).csv"], True),
        (["a_2024.05.9.csv", "a_2024.05.10.csv", "Final 20240511.csv", "a_2024-06.csv"], True),
        (["c_12-15-2024.csv", "c_01-02-2025.csv", "c_01-15-2025.csv"], True),
        (["c_15-01-2025.csv", "c_01-02-2025.csv"], True),
        (["c 02.01.2025.csv", "c 01.02.2025.csv"], True),
        (["march.csv", "april.csv", "May 2.csv", "May 10.csv"], True),
        (["dec_2024.csv", "15-Jan-25.csv", "Feb 3 2025.csv"], True),
        (["w_2025-01-01_0800.csv", "w_2025-01-01T17-00.csv"], True),
        (["c_01-02-2025.csv", "c_02-01-2025.csv"], False),
        (["january.csv", "december.csv"], False),
        (["new.csv", "old.csv"], False),
    ],
)
def test_later_exports_are_listed_last(folder, names, is_clear):
    assert has_order(names) == is_clear
    for name in names:
        folder.write(name, "")
    assert [each.path for each in list_inputs(folder.configure("tables: {events: '*.csv*'}"))] == names


@pytest.mark.parametrize(
    "source",
    [
        "connector: segment, files: a",
        "mappings: [{files: a, entities: {p: {type: person, identifiers: {user_id: U}}}}]",
    ],
)
def test_renaming_a_type_that_the_source_lacks_is_refused(folder, source):
    with pytest.raises(NexusError, match=r"renames 'userId'.*Did you mean 'user_id'"):
        folder.configure(f"{{{source}, identifier_types: {{userId: shop_id}}}}")


def test_a_sql_table_goes_stale_with_its_text_and_its_raw_files(folder):
    source, seen = "{raw: {a: a.csv}, tables: {events: {sql: a.sql}}}", set()
    for raw, sql in [("1", "select 1"), (None, "select 2"), ("12", "select 2")]:
        folder.write("a.sql", sql)
        if raw:
            folder.write("a.csv", raw)
        seen.add(fingerprint(folder, source))
    assert len(seen) == 3
    assert [path.name for path in watched_files(folder.configure(source))] == ["a.csv", "a.sql"]


def test_a_dbt_table_with_no_raw_files_is_always_stale(folder):
    assert fingerprint(folder, "tables: {events: {dbt: events}}", dbt={"project_dir": "dbt"}) is None


@pytest.mark.parametrize(
    ("as_of", "path"),
    [
        ("null", "2023-01-01/crm_2024-03-04.csv"),
        ("'crm_%d%m%Y.csv'", "crm_04032024.csv"),
        ("'%Y/%b/*_%d'", "2024/Mar/crm_4.csv"),
        ("'2024-03-04'", "crm.csv"),
    ],
)
def test_a_snapshot_is_dated_by_its_path(folder, as_of, path):
    folder.write(path, "")
    assert list_inputs(folder.configure(SNAPSHOTS % as_of))[0].snapshot_at == datetime(2024, 3, 4)


@pytest.mark.parametrize("as_of", ["null", "'%Y-%m-%d'"])
def test_snapshots_that_cannot_be_put_in_order_are_refused(folder, as_of):
    folder.write("crm_2024-03-04.csv", "")
    folder.write("latest.csv", "")
    with pytest.raises(NexusError, match=r"latest.csv: .*as_of"):
        list_inputs(folder.configure(SNAPSHOTS % as_of))


def test_composite_types_go_by_their_new_names(folder):
    entities = "{who: {type: person, identifiers: {id: Id, pair: {all: [A, B]}}}}"
    project = folder.configure(
        f"{{identifier_types: {{pair: couple}}, mappings: [{{files: a, entities: {entities}}}]}}"
    )
    assert composite_types(project.settings) == {"couple"}


def test_source_sql_is_read_again_when_a_file_that_raw_does_not_list_changes(project):
    project.write("events.sql", "select 1 as event_id, '2025-01-01' as occurred_at, name as event_name from 'a.csv'")
    project.write("a.csv", "name\nfirst\n").configure(
        sources=[{"name": "s", "tables": {"events": {"sql": "events.sql"}}}]
    )
    assert project.root / "a.csv" in watched_model_files(load_project(project.build().root))
    assert project.write("a.csv", "name\nsecond\n").build().value("select event_name from events") == "second"
    assert not project.build().outcome.steps


def test_a_time_in_a_snapshots_name_dates_it_and_a_parts_number_does_not(folder):
    for name in ["01_0800", "01_1700", "02_0001", "02_0002", "03_1", "03_12", "04T093005Z"]:
        folder.write(f"w_2025-01-{name}.csv", "")
    times = [f"{each.snapshot_at:%d %H:%M}" for each in list_inputs(folder.configure(SNAPSHOTS % "null"))]
    assert times == ["01 08:00", "01 17:00", "02 00:00", "02 00:00", "03 00:00", "03 00:00", "04 09:30"]
