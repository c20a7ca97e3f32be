import time

import dagster as dg
import pytest

from nexus_assets.config.project import load_project
from nexus_assets.engines.publishing import writer_lock
from nexus_assets.orchestration import automation
from nexus_assets_tests.projects import record


class Daemon:
    """Ticks the sensor on a clock of its own, and records the runs that it asks for without doing them."""

    def __init__(self, instance):
        self.instance, self.now, self.cursor = instance, time.time(), None
        self.sensor = automation.files_sensor(load_project(), "build")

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
    project.put(record("email:ann@x.org"))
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


def test_a_bad_config_is_named_and_starts_no_run(project, daemon):
    project.write("nexus.yaml", "entity_typs: [person]")

    assert "nexus.yaml: unknown key" in daemon.tick()


def test_the_schedule_is_off_and_covers_every_type(project):
    schedule = automation.daily_schedule(load_project(), "build")

    assert schedule.default_status == dg.DefaultScheduleStatus.STOPPED
    assert list(schedule(dg.build_schedule_context()).tags.values()) == ["person", "group", "true"]
