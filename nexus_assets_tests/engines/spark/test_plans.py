"""Plans and holds on Spark."""

import pytest

from nexus_assets.config.project import load_project
from nexus_assets.runtime.build import preview
from nexus_assets_tests.engines.spark.conftest import ON_SPARK
from nexus_assets_tests.holds.crm import TUESDAY, built, contacts, source
from nexus_assets_tests.projects import record

pytestmark = pytest.mark.spark


def test_a_plan_with_every_kind_of_hold_and_a_rename_is_the_same_as_on_duckdb(spark, project):
    built(project, 60).configure(sources=[source("contact_id")], identifiers={"contact_id": {"renamed_from": "crm_id"}})
    project.write(TUESDAY, contacts(range(25), email="wrong"))
    project.put(*(record(f"user_id:u{n // 2}", f"contact_id:k{n}") for n in range(50)), record("user_id:new"))
    expected = preview(load_project(project.root))
    assert [hold.rule for hold in expected.holds] == ["rows_lost", "rows_rejected", "ids_changed"]

    assert preview(load_project(project.configure(engine=ON_SPARK).root)) == expected
    assert list(project.root.rglob("*.parquet")) == []
