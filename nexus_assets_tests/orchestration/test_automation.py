import time

import dagster as dg
import pytest

from nexus_assets.config.project import load_project
from nexus_assets.engines.publishing import writer_lock
from nexus_assets.orchestration import automation
from nexus_assets.orchestration.loading import load_definitions
from nexus_assets_tests.projects import record


class Daemon:
    """Ticks the sensor on a clock of its own, and records the runs that it asks for without doing them."""

    def __init__(self, instance):
        self.instance, self.now, self.cursor = instance, time.time(), None
        self.sensor = load_definitions().sensors[0]

    def tick(self, after=5, status=dg.DagsterRunStatus.SUCCESS):
        self.now += after
        context = dg.build_sensor_context(instance=self.instance, cursor=self.cursor)
        answer = self.sensor(context)
        self.cursor = context.cursor
        if isinstance(answer, dg.SkipReason):
            return answer.skip_message
        self.instance.add_run(dg.DagsterRun("build", tags=answer.tags, status=status))
        return "run"


@pytest.fixture
def daemon(project, monkeypatch):
    """One that has just seen the project's files for the first time."""
    project.put(record("email:ann@x.org")).write("nexus.duckdb", "")
    with dg.DagsterInstance.ephemeral() as instance:
        daemon = Daemon(instance)
        monkeypatch.setattr(automation, "time", lambda: daemon.now)
        daemon.tick()
        yield daemon


@pytest.mark.parametrize(
    "change",
    [
        lambda project: project.put(record("email:bob@x.org"), file="2"),
        lambda project: project.put(record("email:ann@x.org", "user_id:1")),
        lambda project: (project.root / "app/entity_identifiers/1.csv").unlink(),
        lambda project: project.configure(phone_region="US"),
        lambda project: project.write("models/new.sql", "select 1"),
        lambda project: project.write("overrides.csv", "action"),
    ],
)
def test_each_kind_of_change_gives_one_run(project, daemon, change):
    assert [daemon.tick(), daemon.tick()] == ["run", "Nothing has changed."]
    change(project)
    assert [daemon.tick() for _ in range(3)] == ["Files are still changing.", "run", "Nothing has changed."]


def test_a_burst_waits_until_it_ends_but_not_for_ever(project, daemon):
    answers = []
    for number in range(3):
        project.put(record("email:bob@x.org"), file=f"more{number}")
        answers.append(daemon.tick(after=110))

    assert answers == ["Files are still changing.", "Files are still changing.", "run"]


def test_failures_are_tried_again_ever_later_and_at_once_after_a_change(project, daemon):
    failed = dg.DagsterRunStatus.FAILURE
    minutes = [minute for minute in range(16) if daemon.tick(after=60, status=failed) == "run"]
    project.put(record("email:bob@x.org"))

    assert minutes == [0, 1, 3, 7, 15]
    assert [daemon.tick(), daemon.tick()] == ["Files are still changing.", "run"]


def test_a_long_run_holds_the_next_back_and_a_killed_one_does_not(project, daemon):
    daemon.tick(status=dg.DagsterRunStatus.STARTED)
    with writer_lock(load_project(), print):
        assert daemon.tick(after=3600) == "A run is under way."
    assert daemon.tick() == "run"


def test_a_bad_config_fails_the_tick_and_names_the_key(project, daemon):
    project.write("nexus.yaml", "entity_typs: [person]\nidentifiers: {email: {strength: ann@x.org}}")

    with pytest.raises(dg.Failure, match=r"nexus\.yaml: unknown key 'entity_typs'") as failure:
        daemon.tick()
    assert (failure.value.__context__, "ann@x.org" in str(failure.value)) == (None, False)


@pytest.mark.slow
def test_results_that_something_else_has_built_or_removed_give_one_run(project, deployment):
    def tick():
        context = dg.build_sensor_context(instance=deployment.instance, cursor=cursors[-1])
        answer = deployment.defs.sensors[0](context)
        cursors.append(context.cursor)
        return isinstance(answer, dg.RunRequest) and deployment.run("entities", tags=answer.tags).success

    cursors = [None]
    assert [tick(), tick(), tick()] == [False, True, False]
    project.build(full_refresh=True)
    assert [tick(), tick()] == [True, False]
    (project.root / "nexus.duckdb").rename(project.root / "moved.duckdb")
    assert [tick(), tick()] == [True, False]
    assert deployment.amiss() == {}


def test_the_schedule_is_off_and_a_tick_builds_every_type(project, deployment):
    [schedule] = deployment.defs.schedules
    context = dg.build_schedule_context(deployment.instance, repository_def=deployment.defs.get_repository_def())
    [request] = schedule.evaluate_tick(context).run_requests

    assert schedule.default_status == dg.DefaultScheduleStatus.STOPPED
    job = deployment.defs.resolve_job_def(schedule.job_name)
    assert job.execute_in_process(instance=deployment.instance, tags=request.tags).success
    assert deployment.amiss() == {}
    assert project.groups() == ["domain:x.org", "email:ann@x.org", "email:bob@x.org"]
