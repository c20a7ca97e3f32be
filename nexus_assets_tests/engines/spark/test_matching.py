"""Matching on Spark, beside the same builds on DuckDB."""

import pytest

from nexus_assets_tests.engines.spark.comparison import fingerprints
from nexus_assets_tests.engines.spark.conftest import ON_SPARK
from nexus_assets_tests.matching.tables import PERSON, configure, merged, rows, suggested, write
from nexus_assets_tests.matching.test_builds import BOB, ROBERT, TWINS, decide
from nexus_assets_tests.projects import Folder

pytestmark = pytest.mark.spark


def test_matches_and_candidates_equal_duckdbs_in_a_first_and_a_later_build(spark, tmp_path):
    on_duckdb, on_spark = Folder(tmp_path / "duckdb"), Folder(tmp_path / "spark").configure(engine=ON_SPARK)
    for project in (on_duckdb, on_spark):
        write(project, rows(PERSON, a=[f"{BOB}|2025550141", f"{ROBERT}|2025550141"], twin=TWINS))
        configure(project, identifiers=("id", "phone")).build()
        decide(write(project, rows(PERSON, b=[BOB, ROBERT]), "2"), "separate a1 b2")
    assert (merged(on_spark), suggested(on_spark)) == ({"a1 a2 b1"}, {"twin1 twin2"})
    assert fingerprints(on_spark.root) == fingerprints(on_duckdb.root)
