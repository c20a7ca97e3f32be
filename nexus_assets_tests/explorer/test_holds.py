import time

import pytest

from nexus_assets_tests.explorer.server import served
from nexus_assets_tests.holds.crm import HEADER, TUESDAY, built, held


@pytest.mark.slow
def test_health_shows_a_hold_and_a_decision_and_its_undoing_pass_it(project):
    def people_once_built():
        while 'data-is-running="true"' in client.get("/progress").text:
            time.sleep(0.2)
        return project.value("select count(name) from entities")

    held(built(project, 5).write(TUESDAY, HEADER))
    ends = {"identifier_type_a": "crm_id", "identifier_value_a": "k1", "identifier_type_b": "crm_id"}
    decision = {"override": {"action": "merge", "entity_type": "person", **ends, "identifier_value_b": "k2"}}
    with served(project) as server, server.client() as client:
        page = client.get("/health").text
        assert f"{TUESDAY} gives 0 rows" in page
        assert "membership relationships: 5 ended." in page

        client.post("/decide", json=decision).raise_for_status()
        assert people_once_built() == 4
        assert "person: 5 -&gt; 4 (1 merge)." in client.get("/health").text
        client.post("/undo", json=decision).raise_for_status()
        assert people_once_built() == 5
        assert f"{TUESDAY} gives 0 rows" in client.get("/health").text
