"""What `build`, `plan` and `status` say, and what gets through a hold."""

import json

import pytest

from nexus_assets.cli import progress
from nexus_assets_tests.holds.crm import HEADER, MONDAY, TUESDAY, built, contacts, held, nexus, source
from nexus_assets_tests.projects import record


def test_a_held_build_fails_and_shows_in_status_until_it_is_accepted(project):
    built(project.configure(traits={"name": {"rule": "max"}})).write(TUESDAY, HEADER)
    result = nexus("build")
    assert (result.exit_code, f"rows_lost: {TUESDAY} gives 0 rows" in result.output) == (1, True)
    assert "no source gives it" not in result.output
    result = nexus("status")
    assert result.exit_code == 1
    assert "was held, and published nothing" in result.output
    assert "membership relationships: 100 ended." in result.output
    assert json.loads(nexus("status", "--json").stdout)["unpublished_run"]["holds"][0]["place"] == TUESDAY

    result = nexus("build", "--accept")
    assert "Relationships: 0 active, 100 ended." in result.output
    assert "100 name (100 emptied)" in result.output
    assert "Accepted rows_lost" in result.output
    result = nexus("status")
    assert (result.exit_code, "membership  100  100 ended" in result.output) == (0, True)
    assert json.loads(nexus("status", "--json").stdout)["unpublished_run"] is None


@pytest.mark.slow
def test_status_shows_a_failed_build_whether_or_not_there_are_results(project):
    project.configure(sources=[source()])
    for _ in ("unbuilt", "built"):
        project.write(TUESDAY, "wrong\n1\n")
        assert nexus("build").exit_code == 1
        result = nexus("status")
        assert result.exit_code == 1
        assert f"failed, and published nothing.\n  {TUESDAY}: no column" in result.output
        project.write(TUESDAY, contacts(range(2))).build()
        assert nexus("status").exit_code == 0


def test_taking_the_bad_export_away_lifts_the_hold(project):
    held(built(project, 3).write(TUESDAY, HEADER))
    (project.root / TUESDAY).unlink()
    assert nexus("build").output == "Up to date.\n"
    assert nexus("status").exit_code == 0


@pytest.mark.slow
def test_a_build_says_that_ids_start_afresh_only_if_the_warehouse_was_deleted(project):
    project.put(record("user_id:1"))
    assert "afresh" not in nexus("build").output
    (project.root / "nexus.duckdb").unlink()
    assert "Ids start afresh" in nexus("plan").output
    assert "Ids start afresh" in nexus("build").output
    assert "afresh" not in nexus("build", "--full-refresh").output


def test_a_long_build_writes_its_progress_to_a_log(project, monkeypatch):
    project.put(record("user_id:1"))
    assert nexus("plan").stderr == ""
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    assert " s: step 1 of " in nexus("build").stderr


@pytest.mark.slow
def test_plan_gives_examples_by_name_with_the_file_or_setting_behind_each(project):
    built(project, 10)
    rows = contacts(range(1, 11)).replace("Contact 9,f4", "Nine \x1b[2J,f0")
    project.write(TUESDAY, rows).put(
        record("user_id:a", "crm_id:k1", "crm_id:k2"), record("user_id:b", "crm_id:k3", "crm_id:k4", "crm_id:k5")
    )
    output = nexus("plan").output
    assert f"{TUESDAY} added (10 rows)" in output
    assert "person: 10 -> 8 (1 birth, 3 merges)." in output
    merges = output.partition("Largest merges\n")[2].splitlines()[:2]
    assert [each.split()[1] for each in merges] == ["3", "2"]
    assert all(f"Contact {n}" in merges[0] for n in (3, 4, 5))
    assert "app/entity_identifiers/1.csv" in merges[0]
    assert f"person: Contact 0, name: Contact 0 -> (none)  [nexus.yaml: sources.app, {TUESDAY}]" in output
    assert "membership: Contact 0 and f0.example" in output
    assert "\x1b" not in output
    assert output.endswith("It would not be held. `nexus build` publishes it.\n")

    project.build()
    assert nexus("plan").output == "Up to date.\n"
    project.write("crm/contacts_2025-01-09.csv", HEADER)
    assert "It would be held." in nexus("plan").output
    assert json.loads(nexus("plan", "--json").stdout)["is_held"] is True


@pytest.mark.slow
def test_merge_and_separate_pass_a_held_file_setting_and_overrides_and_carry_none_of_them(project):
    before = built(project).ids()
    header = "action,entity_type,identifier_type_a,identifier_value_a,identifier_type_b,identifier_value_b\n"
    project.write(
        "overrides.csv", header + "".join(f"merge,person,crm_id,k{n},crm_id,k{n + 1}\n" for n in range(10, 70, 2))
    )
    project.write(MONDAY, contacts(range(99))).write(TUESDAY, HEADER)
    project.configure(identifiers={"email": {"block": "c5@firm.example"}})

    result = nexus("merge", "crm_id:k1", "crm_id:k2")
    assert (result.exit_code, "The build is held" in result.stderr) == (0, True)
    ids = project.ids()
    assert ids["crm_id:k1"] == ids["crm_id:k2"]
    assert len(before.items() - ids.items()) == 2
    assert project.value("select count(*) from relationships where is_active") == 100
    assert nexus("status").exit_code == 1

    assert nexus("separate", "crm_id:k1", "crm_id:k2").exit_code == 0
    assert project.ids() == before
    assert project.build(accept=True).value("select count(*) from entities where entity_type = 'person'") == 69
    assert "email:c5@firm.example" not in project.ids()


@pytest.mark.slow
def test_a_decision_waits_while_the_first_build_of_a_new_version_is_held(project, monkeypatch):
    before = built(project, 3).write(TUESDAY, HEADER).ids()
    monkeypatch.setattr("nexus_assets.compiler.planning.code_version", lambda: "newer")
    result = nexus("merge", "crm_id:k1", "crm_id:k2")
    assert (result.exit_code, "the decision must wait for it" in result.output, project.ids()) == (1, True, before)
    ids = project.build(accept=True).ids()
    assert ids["crm_id:k1"] == ids["crm_id:k2"]
