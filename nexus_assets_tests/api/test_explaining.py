import random
from datetime import datetime

import networkx as nx
import pytest

from nexus_assets import Nexus, NexusError
from nexus_assets_tests.api.crowded import CHAIN
from nexus_assets_tests.projects import record


def test_each_link_cites_the_first_record_that_shows_it(nexus):
    found = nexus.explain("202 555 0142", "tablet")
    assert found.is_same
    assert [(step.end.label, step.source, step.event_id, step.occurred_at) for step in found.steps] == [
        ("email:ann@x.org", "crm", "call", datetime(2024, 1, 5)),
        ("user_id:u1", "app", "signup", datetime(2024, 1, 1, 9)),
        ("device_id:tablet", "app", "visit", datetime(2024, 2, 1)),
    ]


def test_a_manual_merge_cites_the_override(nexus):
    [step] = nexus.explain("eve@home.org", "eve@x.org").steps
    assert (step.source, step.note, step.rule) == ("overrides.csv", "Work and home", None)


@pytest.mark.parametrize(
    ("a", "b", "rule", "words", "steps"),
    [
        ("u1", "u2", "key_conflict", "its own user_id", [None, "key_conflict"]),
        ("k1", "k3", "key_conflict", "its own user_id", [None, "key_conflict", None, "key_conflict"]),
        ("desk0@x.org", "desk3@x.org", "shared_identifier", "+12025550199 is shared", ["shared_identifier"] * 2),
        ("twin2@x.org", "twin1@x.org", "override", "(Twins)", ["override", None]),
        ("T-1", "first", "unresolved", "switched off", ["unresolved"]),
        ("u1", "x.org", "entity_type", "person and group never merge", []),
        ("u1", "eve@x.org", None, "no record links them", []),
    ],
)
def test_two_entities_are_apart_for_a_named_reason(nexus, a, b, rule, words, steps):
    found = nexus.explain(a, b)
    assert (found.is_same, found.rule, [step.rule for step in found.steps]) == (False, rule, steps)
    assert words in found.summary


def test_an_identifier_is_the_same_as_itself(nexus):
    found = nexus.explain("ANN@x.org", "email:ann@x.org")
    assert (found.is_same, found.steps) == (True, [])


def test_chains_are_as_short_as_those_of_an_independent_library(project):
    graph = nx.relabel_nodes(nx.gnm_random_graph(40, 45, seed=7), lambda n: f"code:c{n}")
    project.put(*(record(*edge) for edge in graph.edges)).build()
    chance, linked = random.Random(7), [node for node, degree in graph.degree if degree]
    for a, b in (chance.sample(linked, 2) for _ in range(12)):
        found = Nexus().explain(a, b)
        assert found.is_same == nx.has_path(graph, a, b)
        assert len(found.steps) == (nx.shortest_path_length(graph, a, b) if found.is_same else 0)
        assert all(graph.has_edge(step.start.label, step.end.label) for step in found.steps)


def test_two_names_offer_the_people(world, nexus):
    with pytest.raises(NexusError) as raised:
        nexus.explain("Ann Lee", "lee, ben")
    assert all(world.ids()[user] in str(raised.value) for user in ("user_id:u1", "user_id:u2"))


def test_a_retired_id_shows_its_merge_and_the_link_that_made_it(project):
    known = [record("user_id:u", at="2024-01-01"), record("email:a@x.org", at="2024-02-01")]
    before = project.put(*known).build().ids()
    project.put(*known, record("email:a@x.org", "user_id:u", at="2024-03-01", event="login")).build()
    found = Nexus().explain(before["email:a@x.org"], before["user_id:u"])
    assert [(each.retired_id, each.entity_id, each.run_id) for each in found.merges] == [
        (before["email:a@x.org"], before["user_id:u"], 2)
    ]
    assert [step.event_id for step in found.steps] == ["login"]


def test_a_long_chain_comes_a_page_at_a_time(crowded):
    found = Nexus(crowded.root).explain("code:c0", f"code:c{CHAIN}", limit=2, offset=CHAIN - 3)
    assert found.step_count == CHAIN
    assert [step.end.identifier_value for step in found.steps] == [f"c{CHAIN - 2}", f"c{CHAIN - 1}"]


def test_a_link_of_an_undated_row_leads_to_its_file_and_row(crowded):
    [step] = Nexus(crowded.root).explain("code:c7", "code:c8").steps
    row = (crowded.root / step.file).read_text().splitlines()[step.file_row - 1]
    assert (step.occurred_at, bool({"c7", "c8"} & set(row.split(",")))) == (None, True)


@pytest.mark.slow
def test_the_two_ends_of_a_chain_of_300000_identifiers_are_explained(project):
    links = 300_000
    project.put(*(record(f"code:c{n}", f"code:c{n + 1}") for n in range(links))).build()
    found = Nexus(project.root).explain("code:c0", f"code:c{links}")
    assert (found.is_same, found.step_count, len(found.steps)) == (True, links, 100)
