import shutil
import subprocess
import sys

import pytest

from nexus_assets.compiler.user_models.python_models import parse_function
from nexus_assets.config.project import load_project
from nexus_assets.errors import NexusError
from nexus_assets.runtime.loading import load_graph, watched_model_files
from nexus_assets_tests.projects import Folder, record, trait

MODELS = {
    "traits.sql": """-- Names and cities, side by side.
        with entities as (select entity_id, entity_type, trait_name, trait_value from Nexus_Resolved_Entity_Traits)
        pivot entities on trait_name using max(trait_value); -- done""",
    "outside/region.sql": """\ufeffSELECT ENTITY_ID, ENTITY_TYPE, 'Sales Region' AS TRAIT_NAME, region AS TRAIT_VALUE,
        'atlas' AS SOURCE FROM traits JOIN read_csv('reference/*.csv') USING (city)""",
    "shout.sql": """select entity_id, entity_type, 'name' as trait_name, 'mine' as source,
        case when name = 'Ann' then upper(name) else ' ' end as trait_value from main.traits""",
    "score.py": '''
import pandas as pd

def score(traits):
    """Letters in the name, times a weight."""
    weight = pd.read_csv("weight.txt")["weight"][0]
    traits.to_csv("debug.csv")
    wide = traits.set_index("entity_id").assign(seats=lambda rows: rows["name"].str.len() * weight, is_short=True)
    wide = wide[["entity_type", "seats", "is_short"]]
    return wide.melt("entity_type", var_name="trait_name", value_name="trait_value", ignore_index=False).assign(
        source="pandas"
    )
''',
    "_draft.sql": "not even SQL",
}
TRAIT = "select entity_id, entity_type, {} as trait_name, {} as trait_value, 'm' as source from traits"
STATE = "select entity_id, entity_type, 's' as state_name, 'v' as state_value, {} from traits"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Folder(tmp_path_factory.mktemp("models"))
    for name, text in MODELS.items():
        project.write(f"models/{name}", text)
    project.write("reference/cities.csv", "city,region\nOslo,north\n").write("weight.txt", "weight\n2.0\n")
    project.put(
        record("email:a@x.org"),
        trait("email:a@x.org", "name", "Ann"),
        trait("email:a@x.org", "city", "Oslo"),
        trait("email:b@x.org", "name", "Bo"),
    )
    types = {"seats": {"type": "integer"}, "is_short": {"type": "boolean"}}
    return project.configure(computed_traits=["region", "shout", "score"], traits=types).build()


@pytest.fixture
def copy(built, tmp_path):
    project = Folder(tmp_path / "copy")
    shutil.copytree(built.root, project.root, dirs_exist_ok=True)
    return project


def rebuilt(project):
    steps = project.build().outcome.steps
    return {step.model.name for step in steps if step.has_changed and step.model.layer == "models"}


def test_computed_traits_become_columns_and_beat_observed_ones_where_they_have_a_value(built):
    assert built.rows("select name, sales_region, seats, is_short from entities order by email") == [
        ("ANN", "north", 6, True),
        ("Bo", None, 4, True),
    ]


def test_dependencies_and_descriptions_come_from_the_files(built):
    graph = built.outcome.graph
    assert {name: (set(graph[name].inputs), graph[name].about) for name in ("traits", "score")} == {
        "traits": ({"nexus_resolved_entity_traits"}, "Names and cities, side by side."),
        "score": ({"traits"}, "Letters in the name, times a weight."),
    }


@pytest.mark.slow
def test_a_moved_project_rebuilds_only_the_models_whose_outside_files_changed(copy, tmp_path):
    copy.root = copy.build().root.rename(tmp_path / "moved")
    assert copy.build().outcome.steps == ()
    assert rebuilt(copy.write("reference/cities.csv", "city,region\nOslo,nordic\n")) == {"region"}
    assert rebuilt(copy.write("weight.txt", "weight\n3\n")) == {"score"}
    assert copy.rows("select sales_region, seats from entities order by email") == [("nordic", 9), (None, 6)]


def test_a_removed_model_takes_its_table_and_traits_with_it(copy):
    (copy.root / "models/shout.sql").unlink()
    config = (copy.root / "nexus.yaml").read_text()
    copy.write("nexus.yaml", config.replace("- shout\n", "")).build()
    assert copy.rows("select name from entities order by email") == [("Ann",), ("Bo",)]
    assert copy.value("select count(*) from duckdb_tables() where table_name = 'shout'") == 0


def test_the_sensor_watches_models_and_the_files_they_read_even_when_one_is_broken(copy):
    copy.write("models/broken.sql", "selec")
    assert {file.name for file in watched_model_files(load_project(copy.root))} == {
        *("broken.sql", "region.sql", "score.py", "shout.sql", "traits.sql", "cities.csv", "weight.txt")
    }


@pytest.mark.parametrize(
    ("expression", "is_always_stale"),
    [
        ("pd.read_csv('a.csv', sep=separator)", False),
        ("Path('a.csv').read_text()", False),
        ("pd.read_csv(f'{folder}/a.csv')", True),
        ("(folder / 'a.csv').open()", True),
        ("pd.read_sql('select 1', connection)", True),
        ("pd.read_parquet('s3://lake/a.parquet')", True),
    ],
)
def test_a_python_model_that_reads_what_cannot_be_watched_is_always_stale(tmp_path, expression, is_always_stale):
    _, needs = parse_function(f"def a(): return {expression}", "a", "models/a.py")
    assert (needs.version(tmp_path) != needs.version(tmp_path)) == is_always_stale


@pytest.mark.parametrize(
    ("select", "is_always_stale"),
    [
        ("select now()", True),
        ("select current_timestamp", True),
        ("from read_csv('a' || '.csv')", True),
        ("select current_date", False),
        ("select 'now()' as now", False),
    ],
)
def test_a_model_that_reads_the_time_or_an_unknown_file_is_always_stale(project, select, is_always_stale):
    project.write("models/m.sql", select)
    one, other = (load_graph(load_project(project.root))["m"].fingerprint for _ in range(2))
    assert (one != other) == is_always_stale


def test_a_source_s_sql_file_is_no_model(project):
    project.write("models/web.sql", "select * from clicks")
    project.configure(sources=[{"name": "web", "tables": {"events": {"sql": "./models/web.sql"}}}])
    assert "web" not in load_graph(load_project(project.root))


def test_finding_the_models_imports_no_heavy_library(built):
    code = f"""
import sys
from nexus_assets.config.project import load_project
from nexus_assets.runtime.loading import load_graph
load_graph(load_project({str(built.root)!r}))
print(sorted(sys.modules.keys() & {{"pandas", "sqlglot", "dbt", "dagster"}}))"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.parametrize(
    ("files", "settings", "message"),
    [
        ({"a.sql": "from b", "b.sql": "from a"}, {}, r"a.sql: .* cycle. a reads b, which reads a"),
        ({"a.sql": "from a"}, {}, r"cycle. a reads a"),
        (
            {"a.sql": "from entity_states"},
            {"states": ["a"]},
            "a reads entity_states, which reads states, which reads a",
        ),
        ({"a.sql": "with entities as (from entities) from entities"}, {"states": ["a"]}, "a.sql: reads entities, but"),
        (
            {"a.py": "def a(nexus_entities): ...", "b.sql": "from a"},
            {"computed_traits": ["b"]},
            "a.py: reads nexus_entities, but",
        ),
        ({"a.sql": "select (select 1 from evnts)"}, {}, "'evnts'. Did you mean 'events'"),
        ({"a.sql": "from query_table('entities')"}, {}, "hides which tables"),
        ({"Events.sql": "select 1"}, {}, "Events.sql: its name is taken by one of the result tables"),
        ({"a.sql": "select 1", "x/a.py": "def a(): ..."}, {}, "taken by models/a.sql"),
        ({"order.sql": "select 1"}, {}, "cannot be named 'order'"),
        ({"my model.sql": "select 1"}, {}, "cannot be named 'my model'"),
        ({"churn.sql": "select 1"}, {"computed_traits": ["chrun"]}, "computed_traits: .* Did you mean 'churn'"),
        ({"a.sql": "select 1; select 2"}, {}, "one SELECT"),
        ({"a.sql": "delete from events"}, {}, "one SELECT"),
        ({"a.sql": "-- later"}, {}, "one SELECT"),
        ({"a.sql": "select 1\nfrom {{ ref('x') }}"}, {}, "a.sql, line 2: .* only in a dbt project"),
        ({"a.py": "def main(): ..."}, {}, r"must define a function a\(\)"),
        ({"a.py": "\ndef a(:"}, {}, "a.py, line 2"),
        ({}, {"dbt": {"project_dir": "nowhere"}}, "needs nowhere/dbt_project.yml"),
        ({}, {"sources": [{"name": "s", "tables": {"events": {"dbt": "x"}}}]}, "dbt.project_dir must be set"),
    ],
)
def test_a_model_with_no_place_in_the_graph_is_refused_before_anything_is_built(project, files, settings, message):
    for name, text in files.items():
        project.write(f"models/{name}", text)
    with pytest.raises(NexusError, match=message):
        project.configure(**settings).build()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("shout.sql", "select entity_id, entity_type from traits", "shout.sql: .* no column trait_name"),
        ("shout.sql", TRAIT.format("'t'", 1).replace("entity_id", "name as entity_id"), "2 rows have an entity_id"),
        ("shout.sql", TRAIT.format("'t'", "unnest([1, 2])"), "shout.sql: more than one value of t for 'per_"),
        ("shout.sql", TRAIT.format("'seats'", 1), "score.py and models/shout.sql: more than one value of seats"),
        ("shout.sql", TRAIT.format("'seats'", 1.5), "2 rows have a value of seats that is not of its type, integer"),
        ("shout.sql", TRAIT.format("'task_due_date'", "'03-04-24'"), "task_due_date that is not of its type, date"),
        ("entry.sql", STATE.format("null as state_entered_at"), "state_entered_at that is missing"),
        ("entry.sql", STATE.format("'2024-02-01' state_entered_at, '2024-01-01' state_exited_at"), "before the state"),
        ("score.py", "def score(traits):\n    return traits['nope']", "score.py, line 2: KeyError"),
        ("score.py", "def score(traits): ...", "must return a pandas DataFrame"),
    ],
)
def test_wrong_rows_fail_the_build_and_leave_the_results(copy, file, text, message):
    if file == "entry.sql":
        copy.write("nexus.yaml", (copy.root / "nexus.yaml").read_text() + "states: [entry]\n")
    with pytest.raises(NexusError, match=message):
        copy.write(f"models/{file}", text).build()
    assert copy.value("select min(name) from entities") == "ANN"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("select nmae from traits", r'line 1: Binder Error: .*"nmae".*"name"'),
        ("-- Loud.\nselect\n    nmae\nfrom traits", r'line 3: Binder Error: .*"nmae"'),
        ("select name::integer from traits", "line 1: Conversion Error"),
    ],
)
def test_an_error_in_a_select_names_its_line_and_shows_no_generated_sql(copy, text, message):
    with pytest.raises(NexusError, match=rf"^models/extra\.sql, {message}") as failure:
        copy.write("models/extra.sql", text).build()
    assert "select * from (" not in str(failure.value)


def test_an_audience_reads_entities_and_follows_them(project):
    project.write("models/in_oslo.sql", "select entity_id, name from entities where city = 'Oslo'")
    project.write("models/sizes.py", "def sizes(in_oslo, entities):\n    return in_oslo.assign(of=len(entities))\n")
    project.put(trait("email:a@x.org", "city", "Oslo"), trait("email:a@x.org", "name", "Ann"))
    assert project.build().rows('select name, "of" from sizes') == [("Ann", 1)]
    project.put(trait("email:b@x.org", "city", "Oslo"), trait("email:b@x.org", "name", "Bo"), file="2")
    assert project.build().rows('select name, "of" from sizes order by 1') == [("Ann", 2), ("Bo", 2)]
