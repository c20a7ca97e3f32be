"""What is translated and what is refused. None of this needs Spark."""

import pytest

from nexus_assets.config.project import load_project
from nexus_assets.engines.duckdb.engine import DuckEngine
from nexus_assets.engines.protocol import EngineError
from nexus_assets.engines.spark.outline import Outline, select_replaced
from nexus_assets.engines.spark.store import Table, Version
from nexus_assets.engines.spark.translation import translate
from nexus_assets_tests.engines.spark import awkward
from nexus_assets_tests.matching import tables
from nexus_assets_tests.projects import Folder


@pytest.fixture
def outline(project):
    columns = {"id": "BIGINT", "word": "VARCHAR", "seen": "TIMESTAMP"}
    return Outline(load_project(project.root), Version(tables={"t": Table("", columns)}))


def translated(outline, select):
    return outline.translate(select, outline.columns_of(select))


@pytest.mark.slow
def test_every_packaged_model_translates(project, monkeypatch, tmp_path_factory):
    made = set()

    def translating(method):
        def call(engine, name, *arguments):
            select = select_replaced(name, *arguments) if method.__name__ == "replace_rows" else arguments[0]
            if not name.startswith("incoming.") and "loaded_rows" not in select:
                translate(select, engine.db, engine.columns)
            made.add(name)
            method(engine, name, *arguments)

        return call

    def asking(engine, select, rows=DuckEngine.rows):
        if select.lstrip().startswith(("select", "with")) and "duckdb_" not in select:
            translate(select, engine.db, engine.columns)
        return rows(engine, select)

    monkeypatch.setattr(DuckEngine, "rows", asking)
    for name in ("create_table", "create_view", "replace_rows", "create_components"):
        monkeypatch.setattr(DuckEngine, name, translating(getattr(DuckEngine, name)))
    awkward.second_day(awkward.first_day(project).build()).build()
    assert awkward.erase(project, awkward.BOB).outcome.entry.inputs_read == 0
    matched = tables.configure(Folder(tmp_path_factory.mktemp("matched")))
    for file in ("a", "b"):
        tables.write(matched, tables.rows(tables.PERSON, **{file: ["Ida Vell|1991-02-27"]}), file).build()
    assert {"entities", "relationship_history", "scope.affected", "scratch.revisited_events"} <= made


@pytest.mark.parametrize(
    "construct",
    [
        "select distinct on (word) id from t",
        "select t.id from t asof join t as u on t.seen >= u.seen",
        "select t.id from t positional join t as u",
        "select id from t union all by name select id from t",
        "with recursive r as (select id from t union select id from r) select id from r",
        "select columns('i.*') from t",
        "select n from t, unnest([id]) as u (n)",
        "select unnest([id, 1]), unnest([2, id]) from t",
        "select median(id) from t",
        "select geomean(id) from t",
        "select list(id order by word) from t",
        "select arg_max(word, id, 2) from t",
        "select last_value(word ignore nulls) over (order by id) from t",
        "select count(*) over (order by seen range interval 1 day preceding) from t",
        "select word, count(*) from t group by rollup (word)",
        "select id + random() from t",
        "select id from t using sample 1",
        "select id from t limit 10%",
        "select id in (select id from t) from t",
        "select id from t where id > any (select id from t)",
        "select seen - seen from t",
        "select word from t order by word collate nocase",
        "select word from t order by all",
    ],
)
def test_what_might_differ_is_refused_with_its_line(outline, construct):
    with pytest.raises(EngineError, match=r"^line 3: "):
        translated(outline, f"select *\nfrom (\n{construct}\n)")


def test_a_function_that_spark_has_its_own_idea_of_is_left_to_duckdb(outline):
    found = translated(outline, "select id + 1, date_diff('month', seen, seen) from t where lower(word) = 'a'")
    assert sorted(each.formula.sql.lower() for each in found.functions) == ["date_diff('month', _0, _0)", "lower(_0)"]
