import dagster as dg
import pytest

from nexus_assets_tests.orchestration.deployment import checks, failure, materialized
from nexus_assets_tests.projects import record

FILE = "app/entity_identifiers/more.csv"


@pytest.mark.slow
def test_a_hold_is_a_failed_blocking_check_that_the_sensor_does_not_retry_until_something_changes(
    project, deployment, monkeypatch
):
    def tick():
        context = dg.build_sensor_context(instance=deployment.instance, cursor=cursors[-1])
        answer = deployment.defs.sensors[0](context)
        cursors.append(context.cursor)
        return (
            deployment.run("entities", tags=answer.tags) if isinstance(answer, dg.RunRequest) else answer.skip_message
        )

    monkeypatch.setattr("nexus_assets.orchestration.automation.FIRST_RETRY_SECONDS", 0)
    project.put(*(record(f"anonymous_id:secret{n}") for n in range(30)), file="more").build()
    project.put(record("anonymous_id:secret0"), file="more")
    cursors = [None]
    _, result = tick(), tick()
    check = checks(result)["entities", "not_held"]
    assert (result.success, materialized(result), check.passed, check.blocking) == (False, set(), False, True)
    assert (check.metadata["rows_lost"].value, check.metadata["rows_lost out of"].value) == (29, 30)
    assert "29 retirements" in check.metadata["changes"].value
    assert f"{FILE} gives 1 row, in place of 30" in failure(result)
    assert "secret" not in str(deployment.instance.all_logs(result.run_id))
    assert tick().startswith("The last run was held.")
    alone = deployment.run(dg.AssetSelection.checks_for_assets("entities"), tags={})
    assert not checks(alone)["entities", "not_held"].passed

    project.put(record("anonymous_id:secret1"), file="more")
    assert (tick(), tick().success) == ("Files are still changing.", False)

    result = deployment.run(config={"ops": {"nexus": {"config": {"accept": True}}}})
    assert checks(result)["entities", "not_held"].description.startswith("Accepted rows_lost")
    assert deployment.amiss() == {}
    assert project.value("select count(*) from entities") == 4
