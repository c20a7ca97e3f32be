import pytest

from nexus_assets.api.listings import LISTINGS
from nexus_assets_tests.api.crowded import devices_in_conflict
from nexus_assets_tests.engines.spark.conftest import ON_SPARK
from nexus_assets_tests.explorer.server import served
from nexus_assets_tests.projects import record

pytestmark = pytest.mark.spark


def test_a_build_on_spark_shows_on_the_next_page_load(spark, project):
    project.put(record("user_id:first")).build()
    with served(project) as server, server.client() as client:
        assert "user_id:a0" not in client.get("/?q=a0").text
        project.configure(engine=ON_SPARK).put(*devices_in_conflict(1), record("phone:N/A"), file="2").build()
        expected = {
            "/?q=a0": "user_id:a0",
            "/health": "Run 2 ",
            "/health/rejections": '"Row">6<',
            "/review": "key_conflict",
            "/merge?a=a0&b=b0": "Afterwards: 1 entity",
            "/explain?a=a0&b=b0": "2.csv, row 3",
            "/entity/a0": "A 0",
            "/entity/a0/timeline": "No events",
        }
        assert [path for path, text in expected.items() if text not in client.get(path).text] == []
        assert {client.get(f"/health/{name}").status_code for name in LISTINGS} == {200}
