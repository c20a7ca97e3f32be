import re
from dataclasses import asdict
from datetime import date
from html import unescape
from urllib.parse import urljoin, urlsplit

import httpx
import pytest
from click.testing import CliRunner

from nexus_assets import NexusError
from nexus_assets.cli.main import main
from nexus_assets.explorer.drawing import recent_months
from nexus_assets.explorer.graph import lay_out
from nexus_assets.identity.overrides import Override
from nexus_assets_tests.api.world import OVERRIDES, SCRIPT
from nexus_assets_tests.explorer.server import served
from nexus_assets_tests.projects import record

DECISION = {"override": asdict(Override("merge", "person", "user_id", "u1", "user_id", "u2"))}


@pytest.fixture(scope="module")
def client(server):
    with server.client() as connected:
        yield connected


def test_the_token_becomes_a_cookie_and_a_request_without_it_is_refused(server):
    with httpx.Client(base_url=server.origin, trust_env=False) as stranger:
        for path in ("/", "/health", "/progress", "/static/logo.svg", "/nope", "/?token=", "/?token=wrøng"):
            assert (path, stranger.get(path).status_code) == (path, 403)
        opened = stranger.get(f"{server.address}&q=ann")
        assert opened.headers["location"] == f"{server.origin}/?q=ann"
        assert "HttpOnly" in opened.headers["set-cookie"]
        assert stranger.get("/health").status_code == 200


def test_only_this_machines_own_names_are_served(server, client):
    assert urlsplit(server.address).hostname == "127.0.0.1"
    hosts = ("localhost:8750", "other.example", "localhost.other.example")
    assert [client.get("/", headers={"Host": host}).status_code for host in hosts] == [200, 400, 400]


def test_a_write_needs_the_token_the_explorers_origin_and_a_valid_decision(world, server, client):
    anonymous = httpx.post(f"{server.origin}/decide", json=DECISION, headers={"Origin": server.origin}, trust_env=False)
    origins = ("null", "", "http://127.0.0.1:1")
    foreign = [client.post("/decide", json=DECISION, headers={"Origin": origin}) for origin in origins]
    assert [each.status_code for each in (anonymous, *foreign)] == [403] * 4
    for body in ({}, {"override": DECISION["override"] | {"action": "explode"}}):
        assert client.post("/decide", json=body).status_code == 422
    assert client.post("/undo", json=DECISION).text == "That decision has since been changed or taken back."
    assert (world.root / "overrides.csv").read_text() == OVERRIDES


@pytest.mark.slow
def test_every_kind_of_link_leads_to_a_page_and_no_name_becomes_markup(world, client):
    entities = [f"/entity/{world.ids()[name]}" for name in ("user_id:u1", "user_id:script", "user_id:busy", "key:T-1")]
    waiting = ["/", *entities, f"/?q={SCRIPT}", f"/explain?a=script&b={SCRIPT}", f"{entities[1]}?at=2024-06-01&limit=x"]
    kinds = set()
    for path in waiting:
        response = client.get(path)
        assert (path, response.status_code, SCRIPT in response.text) == (path, 200, False)
        for link in re.findall(r'(?:href|data-load)="([/?][^"]*)"', response.text):
            address = urljoin(path, unescape(link))
            if (kind := re.sub(r"=[^&]*|&?\bat=[^&]*|_[0-9a-f]{32}", "", address).rstrip("?")) not in kinds:
                kinds.add(kind)
                waiting.append(address)
    assert {"/review", "/decisions", "/event?id&time", "/separate?a&b", "/health/sizes?size"} <= kinds


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("/nope", "no page at this address"),
        ("/health/nope", "no page at this address"),
        ("/entity/nobody", "No entity has"),
        ("/entity/u1?at=0001-01-01T00:00%2B05:00", "Choose another"),
        ("/entity/u1?at=0001-01-01T00:00+05:00", "Write it like"),
    ],
)
def test_a_wrong_address_gets_a_page_that_says_what_to_do(client, path, words):
    response = client.get(path)
    assert (response.status_code, words in response.text, "list of entities" in response.text) == (404, True, True)


def test_a_port_in_use_gets_one_line(world, server):
    port = urlsplit(server.address).port
    result = CliRunner(env={"NEXUS_PROJECT": str(world.root)}).invoke(main, f"explore --port {port}")
    assert result.output == f"Error: Cannot use port {port}: address already in use. Choose another with --port.\n"


@pytest.mark.slow
def test_pages_say_what_to_do_until_there_are_rows_and_follow_each_build(project):
    with served(project) as server, server.client() as client:
        assert "has not been built yet" in client.get("/").text
        project.write("models/broken.sql", "select from")
        with pytest.raises(NexusError):
            project.build()
        assert "models/broken.sql" in client.get("/health").text
        (project.root / "models/broken.sql").unlink()
        project.build()
        assert "published nothing" not in client.get("/health").text
        assert "No source has named an entity yet" in client.get("/").text
        for path in ("/health", "/review", "/decisions", "/health/events"):
            assert client.get(path).status_code == 200
        for run, name in enumerate(("first", "second"), 2):
            project.put(record(f"user_id:{name}-user"), file=name).build()
            assert f"Run {run} " in client.get("/health").text
            assert f"{name}-user" in client.get(f"/?q={name}").text


def test_the_graph_marks_refused_links_shared_identifiers_and_merges(nexus):
    def kinds(value):
        graph = lay_out(nexus.lookup(value).identity)
        return [node.kind for node in graph.nodes], [edge.kind for edge in graph.edges]

    assert kinds("u2") == (["key", "outside"], ["refused"])
    assert kinds("desk0@x.org") == (["normal", "shared"], ["shared"])
    assert kinds("eve@x.org") == (["normal", "normal"], ["override"])


def test_the_chart_of_months_keeps_gaps_and_drops_stray_dates():
    events = {date(1970, 1, 1): 9, date(2024, 11, 1): 2, date(2025, 1, 1): 3, date(9999, 12, 1): 1}
    months = recent_months(events, today=date(2025, 6, 1))
    assert months == {date(2024, 11, 1): 2, date(2024, 12, 1): 0, date(2025, 1, 1): 3}
