import pytest
from playwright.sync_api import expect

from nexus_assets.config.project import load_project
from nexus_assets.engines.publishing import writer_lock
from nexus_assets.identity.overrides import read_overrides
from nexus_assets_tests.api.crowded import devices_in_conflict
from nexus_assets_tests.explorer.server import served

pytestmark = pytest.mark.browser

PAIRS = 12


@pytest.fixture
def server(project):
    with served(project.put(*devices_in_conflict(PAIRS)).build()) as found:
        yield found


def reviewing(open_tab, server):
    page = open_tab(server)
    page.goto("/review")
    return page


def shown(page):
    """The number of the pair on the screen."""
    return int(page.locator("#pairs article:visible").get_attribute("data-names").split()[-1])


def answer(page, key, outcome="Saved"):
    number = shown(page)
    page.keyboard.press(key)
    expect(page.locator("#outcome")).to_contain_text(f" {number}. {outcome}" if outcome else f" {number}.")
    return number


def saved():
    return {int(each.identifier_value_a[1:]): each.action for each in read_overrides(load_project())}


def merged(project):
    ids = project.ids()
    return {n for n in range(PAIRS) if ids[f"user_id:a{n}"] == ids[f"user_id:b{n}"]}


@pytest.mark.slow
def test_the_whole_queue_is_reviewed_and_undone_by_single_keys(project, server, open_tab):
    page = reviewing(open_tab, server)
    expect(page.locator("article:visible .agrees")).to_contain_text("device_id")
    page.keyboard.type("nTwo logins, same desk\n")
    same, skipped, regretted = answer(page, "s"), answer(page, "k", ""), answer(page, "s")
    assert saved() == {same: "merge", regretted: "merge"}
    assert read_overrides(load_project())[0].note == "Two logins, same desk"

    page.keyboard.press("u")
    expect(page.locator("#outcome")).to_contain_text("Undone")
    assert (shown(page), saved()) == (regretted, {same: "merge"})

    for _ in range(PAIRS - 2):
        answer(page, "d")
    expect(page.locator("#left")).to_have_text("1")
    expect(page.locator("#progress")).to_contain_text("Applying")
    expect(page.locator("#progress")).to_be_empty()
    assert merged(project) == {same}
    page.get_by_role("link", name="those you skipped").press("Enter")
    expect(page.locator("#finished")).to_be_hidden()
    assert (shown(page), page.locator("#pairs article").count()) == (skipped, 1)


@pytest.mark.slow
def test_two_tabs_decide_at_once_and_the_first_answer_stands(server, open_tab):
    one, other = reviewing(open_tab, server), reviewing(open_tab, server)
    first = answer(one, "s")
    answer(other, "d", "Already decided")
    for _ in range(3):
        other.keyboard.press("k")
    for _ in range(3):
        one.keyboard.press("s")
        other.keyboard.press("d")
    for page in (one, other):
        page.wait_for_load_state("networkidle")
        expect(page.locator("#progress")).to_contain_text("Applying 7 decisions")
    assert (saved()[first], sorted(saved().values())) == ("merge", ["merge"] * 4 + ["separate"] * 3)


@pytest.mark.slow
def test_decisions_outlast_a_running_build_and_a_killed_explorer(project, server, open_tab):
    page = reviewing(open_tab, server)
    with writer_lock(load_project(), print):
        first = answer(page, "s")
        expect(page.locator("#progress")).to_contain_text("Waiting for another run")
        second = answer(page, "s")
        server.kill()
    unsaved = answer(page, "s", "The explorer is not answering")
    assert (shown(page), saved(), merged(project)) == (unsaved, {first: "merge", second: "merge"}, set())

    with served(project) as restarted:
        page = open_tab(restarted)
        expect(page.locator("#progress")).to_contain_text("waiting for a build: 2 decisions")
        page.get_by_role("button", name="Build now").press("Enter")
        expect(page.locator("#progress")).to_contain_text("Every decision is applied")
    assert merged(project) == {first, second}


@pytest.mark.slow
def test_an_entity_is_merged_and_separated_with_a_preview_and_a_failed_build_says_why(project, server, open_tab):
    page = open_tab(server)
    page.goto(f"/entity/{project.ids()['user_id:a3']}")
    page.get_by_role("link", name="Merge with").press("Enter")
    expect(page.get_by_label("The other")).to_be_focused()
    page.keyboard.type("B 7\n")
    page.get_by_role("link", name="B 7").press("Enter")
    expect(page.locator("#parts h2")).to_have_text("Afterwards: 1 entity")
    expect(page.get_by_label("Note")).to_be_focused()
    page.keyboard.type("Married\n")
    page.get_by_role("link", name="Separate b7").press("Enter")

    expect(page.locator("#parts h2")).to_have_text("Afterwards: 2 entities")
    expect(page.locator("#parts")).to_contain_text("This replaces the decision to merge them (Married)")
    project.write("models/broken.sql", "select no_such_column from events")
    page.get_by_role("button", name="Separate").press("Enter")
    expect(page.locator("#progress")).to_contain_text("no_such_column")
    page.locator("#progress").get_by_role("link").press("Enter")
    expect(page.locator("#lines li")).to_contain_text(["waiting"])
    page.get_by_role("button", name="Take back").press("Enter")
    expect(page.locator("#lines")).to_contain_text("None.")
