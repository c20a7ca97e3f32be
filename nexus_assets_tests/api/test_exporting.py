import csv

import duckdb
import pyarrow.parquet as pq
import pytest

from nexus_assets import Nexus, NexusError
from nexus_assets_tests.api.world import FORMULA
from nexus_assets_tests.projects import event, record


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_parquet_files_hold_the_tables_as_they_are(world, nexus, tmp_path):
    counts = nexus.export(tmp_path / "new" / "it's here")
    assert set((tmp_path / "new" / "it's here").iterdir()) == set(counts)
    for path, count in counts.items():
        assert pq.read_metadata(path).num_rows == count == world.value(f"select count(*) from {path.stem}")
    assert FORMULA in pq.read_table(tmp_path / "new" / "it's here" / "entities.parquet")["name"].to_pylist()


def test_csv_keeps_formulas_as_text_and_numbers_as_numbers(world, nexus, tmp_path):
    nexus.export(tmp_path, file_format="csv", tables=["entities"])
    rows, ids = {row["entity_id"]: row for row in read_csv(tmp_path / "entities.csv")}, world.ids()
    odd = rows[ids["user_id:o'formula"]]
    assert (odd["name"], odd["title"], odd["'=balance"]) == (f"'{FORMULA}", "'-2+3", "-5")
    assert rows[ids["user_id:u1"]]["phone"] == "'+12025550142"


def test_verbatim_csv_has_no_apostrophes(world, nexus, tmp_path):
    nexus.export(tmp_path, file_format="csv", tables=["entities"], verbatim=True)
    rows, ids = {row["entity_id"]: row for row in read_csv(tmp_path / "entities.csv")}, world.ids()
    odd = rows[ids["user_id:o'formula"]]
    assert (odd["name"], odd["=balance"], rows[ids["user_id:u1"]]["phone"]) == (FORMULA, "-5", "+12025550142")


def test_an_export_of_one_type_holds_nothing_of_another(nexus, tmp_path):
    files = nexus.export(tmp_path, file_format="csv", entity_types=["group"])
    everything = "".join(path.read_text() for path in files)
    assert "Xylo Ltd" in everything
    assert [word for word in ("per_", "task_0", "ann@", "Ann", "tablet", "N/A", "gold") if word in everything] == []
    assert [row["event_id"] for row in read_csv(tmp_path / "events.csv")] == ["signup"]


def test_a_relationship_needs_both_of_its_types(nexus):
    assert list(nexus.relationships("person").relationship_type) == ["household"]
    assert len(nexus.relationships("person", "group")) == len(nexus.relationships()) == 3
    assert set(nexus.entities("task").entity_type) == {"task"}


def test_the_free_text_of_an_event_that_another_type_shares_is_left_out(project, tmp_path):
    project.put(record("domain:x.org", event="own"), record("domain:x.org", event="mixed"))
    project.put(record("email:ann@x.org", event="mixed"), file="2")
    project.write(
        "events.csv",
        "event_id,occurred_at,event_name,event_description\nown,2024-01-01,a,Renewed\nmixed,2024-01-01,b,Ann wrote\n",
    )
    project.configure(sources=[{"name": "log", "tables": {"events": "events.csv"}}]).build()
    events = Nexus().table("events", "group").fillna({"event_description": ""})
    assert dict(zip(events.event_id, events.event_description, strict=True)) == {"own": "Renewed", "mixed": ""}


def test_an_export_of_one_type_does_not_sit_beside_a_wider_one(nexus, tmp_path):
    nexus.export(tmp_path, file_format="csv", tables=["entities"])
    with pytest.raises(NexusError, match=r"entities\.csv is from another export"):
        nexus.export(tmp_path, entity_types=["group"])


def test_a_failed_export_leaves_the_last_one_whole_and_no_source_is_overwritten(project, tmp_path):
    project.put(record("user_id:u"), event("e", "2024-01-01"), file="events").build()
    with duckdb.connect(str(project.root / "nexus.duckdb")) as db:
        db.execute("create view broken as select error('out of luck') as value")
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "entities.csv").write_text("earlier")

    with pytest.raises(NexusError, match="out of luck"):
        Nexus().export(tmp_path / "out", file_format="csv", tables=["entities", "broken"])
    assert {path.name: path.read_text() for path in (tmp_path / "out").iterdir()} == {"entities.csv": "earlier"}
    with pytest.raises(NexusError, match="is a source file"):
        Nexus().export(project.root / "app" / "events", file_format="csv")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"entity_types": ["persons"]}, "Did you mean 'person'"),
        ({"tables": ["entitys"]}, "Did you mean 'entities'"),
        ({"file_format": "xlsx"}, "parquet or csv"),
    ],
)
def test_a_wrong_name_writes_nothing(nexus, tmp_path, options, message):
    with pytest.raises(NexusError, match=message):
        nexus.export(tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_a_query_takes_parameters(nexus):
    assert list(nexus.query("select name from entities where domain = ?", ["x.org"]).name) == ["Xylo Ltd"]


def test_neither_a_raw_file_nor_a_source_file_that_is_yet_to_be_read_is_overwritten(project):
    clicks = "event_id,occurred_at,event_name,page\ne,2024-01-01,click,home\n"
    project.write("raw/events.csv", clicks).write("web.sql", "select * from clicks")
    web = {"name": "web", "raw": {"clicks": "raw/*.csv"}, "tables": {"events": {"sql": "web.sql"}}}
    project.configure(sources=[web]).put(event("old", "2024-01-01")).build()
    project.put(event("new", "2024-01-02"), file="events")
    for folder in ("raw", "app/events"):
        with pytest.raises(NexusError, match=r"events\.csv is a source file"):
            Nexus().export(project.root / folder, file_format="csv")
    assert (project.root / "raw/events.csv").read_text() == clicks
