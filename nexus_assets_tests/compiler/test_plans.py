"""What the compiler makes of models, and what it refuses."""

from dataclasses import replace

import pytest

from nexus_assets.compiler import graph
from nexus_assets.compiler.plan import LastRun
from nexus_assets.compiler.planning import compile_plan
from nexus_assets.config.project import load_project
from nexus_assets.errors import NexusError
from nexus_assets.packaged import packaged
from nexus_assets.runtime.last_run import read_last_run
from nexus_assets_tests.projects import record

REPEATED = "sql/core/events/repeated_events.sql"
SCOPE_TEST = "in_scope(deliveries.event_id, scope.events)"


def plan_of(project):
    last, loaded = LastRun(), load_project(project.root)
    if (project.root / "nexus.duckdb").exists():
        with project.connect() as db:
            last = read_last_run(db)
    return compile_plan(loaded, graph.compile_graph(loaded), last)


def edit(monkeypatch, file, **changes):
    models = [
        replace(model, **{name: change(getattr(model, name)) for name, change in changes.items()})
        if model.file == file
        else model
        for model in graph.packaged_models()
    ]
    monkeypatch.setattr(graph, "packaged_models", lambda: models)


def line_of(file, text):
    lines = (packaged("sql").parent / file).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("deliveries.event_id in (select event_id from scope.events)", "only a scope may read scope.events as a table"),
        ("exists (from scope.events)", "only a scope may read scope.events as a table"),
        ("in_scope(deliveries.event_id, scope.event)", "the last argument of in_scope must be a scope"),
        ("in_scope(deliveries.event_id, work.inputs)", "the last argument of in_scope must be a scope"),
        ("in_scope(scope.events)", "in_scope needs one value for each column of scope.events: event_id"),
        ("in_scope(deliveries.event_id, scope.pairs)", "one value for each column of scope.pairs: a_key, b_key"),
        ("in_scope(deliveries.event_id || '', scope.events)", "takes only columns and calls"),
        ("in_scopes(deliveries.event_id, scope.events)", "scope.events is misused"),
        ("exists (from work.event_row)", "there is no table work.event_row. Did you mean 'work.event_rows'?"),
        ("exists (from previous.nothing)", "there is no table previous.nothing"),
        ("$is_scorin", "there is no constant $is_scorin. Did you mean 'is_scoring'?"),
        ("1 = = 1", "syntax error"),
    ],
)
def test_a_mistake_in_a_model_is_a_compile_error_with_its_file_and_line(project, monkeypatch, written, cause):
    edit(monkeypatch, REPEATED, sql=lambda sql: sql.replace(SCOPE_TEST, written))
    with pytest.raises(NexusError) as error:
        plan_of(project)
    assert error.value.place == f"{REPEATED}, line {line_of(REPEATED, SCOPE_TEST)}"
    assert cause in error.value.cause


def test_a_mistake_in_a_header_has_its_line_too(project, monkeypatch):
    edit(monkeypatch, REPEATED, replaces=lambda _: "event_id in (from scope.events)")
    with pytest.raises(NexusError, match=f"{REPEATED}, line {line_of(REPEATED, 'replaces:')}: only a scope"):
        plan_of(project)


def test_a_table_that_would_keep_only_the_rows_of_a_scope_is_refused(project, monkeypatch):
    edit(monkeypatch, REPEATED, replaces=lambda _: None)
    with pytest.raises(NexusError, match=f"{REPEATED}, line 2: .*`replaces` must say"):
        plan_of(project)


def test_a_model_cannot_read_both_the_past_and_the_present_of_a_table(project, monkeypatch):
    edit(monkeypatch, REPEATED, sql=lambda sql: sql.replace(SCOPE_TEST, "exists (from previous.event_rows)"))
    with pytest.raises(NexusError, match=r"^sql/.*no model can go first in this cycle.*work\.repeated_events"):
        plan_of(project)


def test_compiling_writes_nothing(project):
    project.put(record("user_id:1"))
    before = sorted(project.root.rglob("*"))
    assert plan_of(project).reasons == ("it is the first build",)
    assert sorted(project.root.rglob("*")) == before


def test_one_text_serves_a_full_build_and_an_incremental_one(project):
    def step(name="work.repeated_events"):
        return next(step for step in plan_of(project).steps if step.model.name == name)

    project.put(record("user_id:1"))
    assert (step().write, step().reason, "scope." in step().sql) == ("create", "everything is worked out again", False)
    assert plan_of(project.build()).steps == ()
    project.put(record("user_id:2"), file="2")
    assert (step().write, step().reason) == ("merge", None)
    assert step().condition == "event_id in (select event_id from scope.events)"
    # This one's scope is tested two views further down.
    assert "scope.affected" in step("work.declared_relationships").sql


def test_a_project_that_has_erased_nobody_has_no_step_for_erasure(project):
    assert [step.model.name for step in plan_of(project).steps if "suppressions" in step.sql] == []
