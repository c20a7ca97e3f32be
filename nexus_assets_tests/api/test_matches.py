"""What matching decides shows wherever links and doubts do."""

import pytest

from nexus_assets import Nexus
from nexus_assets.api.deciding import propose, read_parts
from nexus_assets.api.finding import find
from nexus_assets.api.reviewing import read_queue
from nexus_assets.explorer.graph import lay_out
from nexus_assets_tests.api.crowded import devices_in_conflict
from nexus_assets_tests.erasure.searching import nexus as run
from nexus_assets_tests.explorer.server import served
from nexus_assets_tests.matching.tables import configure, rows, write
from nexus_assets_tests.projects import Folder

COLUMNS = "name birth_date address"
TABLE = rows(
    COLUMNS,
    bob=["Bob Smith|1970-03-04|12 Elm St", "Robert Smith|1970-03-04|12 Elm St"],
    twin=["Emma Stone|2001-04-09|3 Fir Close", "Olivia Stone|2001-04-09|3 Fir Close"],
)


@pytest.fixture(scope="module")
def matched(tmp_path_factory):
    folder = configure(write(Folder(tmp_path_factory.mktemp("matched")), TABLE, columns=COLUMNS), COLUMNS)
    return folder.put(*devices_in_conflict(1)).build()


def test_a_match_is_a_link_with_its_score_and_evidence(matched):
    nexus = Nexus(matched.root)
    [step] = nexus.explain("bob2", "bob1").steps
    assert (step.source, step.score) == ("matching", matched.value("select score from matches"))
    assert "nickname" in [each.level for each in step.weights]
    assert "nickname" in run(matched, "explain", "bob1", "bob2").output
    assert [edge.kind for edge in lay_out(nexus.lookup("bob1").identity).edges] == ["match"]
    assert "leaves them for review" in nexus.explain("twin2", "twin1").summary


def test_the_queue_has_candidates_and_then_conflicts(matched):
    with Nexus(matched.root).results() as db:
        twins, devices = read_queue(db, [], None, 9)
        assert read_queue(db, [], twins.place, 9) == [devices]
    assert (twins.a.label, twins.score) == ("Emma Stone", matched.value("select score from match_candidates"))
    assert (devices.score, devices.refused_links[0].rule) == (None, "key_conflict")
    with served(matched) as server, server.client() as client:
        assert "could be twins" in client.get("/review").text
        assert "first_name: nickname" in client.get("/explain?a=bob1&b=bob2").text


@pytest.mark.parametrize(("action", "other", "sizes"), [("merge", "twin1", [3]), ("separate", "bob2", [1, 1])])
def test_a_preview_keeps_a_match_unless_it_is_separated(matched, action, other, sizes):
    nexus = Nexus(matched.root)
    with nexus.results() as db:
        proposal = propose(db, nexus.project, action, *(find(db, nexus.project, each) for each in ("bob1", other)))
        assert [len(part.identifiers) for part in read_parts(db, proposal.groups)] == sizes
