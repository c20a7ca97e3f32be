import pytest
from playwright.sync_api import expect

from nexus_assets_tests.api.world import SCRIPT
from nexus_assets_tests.explorer.server import served

pytestmark = pytest.mark.browser


@pytest.fixture
def page(open_tab, server):
    return open_tab(server)


def test_typing_leads_to_a_person_an_event_a_relationship_and_the_health_page_by_keyboard(page):
    page.keyboard.press("/")
    page.keyboard.type("lee, an")
    expect(page.locator("#suggestions strong")).to_have_text(["Ann Lee"])
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)

    expect(page.locator("h1")).to_have_text("Ann Lee")
    expect(page.locator("#graph .node")).to_have_count(5)
    expect(page.locator("#traits s").first).to_have_text("Annie")
    page.locator("#timeline summary", has_text="signed up").press("Enter")
    page.locator("#timeline").get_by_role("link", name="Xylo Ltd").press("Enter")
    expect(page.locator("h1")).to_have_text("Xylo Ltd")

    page.get_by_role("link", name="Health").press("Enter")
    expect(page.get_by_role("link", name="Jan 2024: 2 events")).to_be_visible()
    page.get_by_role("link", name="key_conflict").press("Enter")
    expect(page.locator("#rows tr")).to_have_count(3)


@pytest.mark.slow
def test_tab_reaches_every_control_of_every_page_and_shows_where_it_is(world, page):
    controls = page.locator(":is(a[href], button:enabled, input, select, summary):visible")
    paths = ["/?q=lee", "/health", "/health/conflicts", "/review", "/decisions", "/explain?a=u1&b=u2"]
    for path in (*paths, "/merge?a=u1&b=u2", f"/entity/{world.ids()['user_id:u1']}"):
        page.goto(path)
        expect(page.locator("#timeline > .empty")).to_have_count(0)
        page.evaluate("""addEventListener("focusin", ({target}) => {
            target.dataset.outline = getComputedStyle(target).outlineStyle;
        })""")
        # A date takes several stops, and a round also passes through the browser itself.
        for _ in range(controls.count() + 6):
            page.keyboard.press("Tab")
        missed = controls.evaluate_all("all => all.filter(each => each.dataset.outline != 'solid').map(String)")
        assert (path, missed) == (path, [])


def test_a_date_stays_while_links_are_followed(world, page):
    page.goto(f"/entity/{world.ids()['user_id:u1']}")
    page.get_by_label("As of").fill("2024-01-20")
    page.get_by_role("button", name="Show").click()
    expect(page.locator("#traits strong").first).to_have_text("Annie")
    page.locator("#conflicts").get_by_role("link", name="Explain").click()
    expect(page.locator("h2")).to_contain_text("Kept apart")
    page.get_by_role("link", name="Ben Lee").click()
    page.get_by_label("Search", exact=True).fill("xylo")
    page.locator("#suggestions").get_by_role("link", name="Xylo Ltd").click()
    expect(page.locator("h1")).to_have_text("Xylo Ltd")
    expect(page.get_by_label("As of")).to_have_value("2024-01-20")


def test_a_name_that_is_a_script_shows_as_typed(world, page):
    page.goto(f"/entity/{world.ids()['user_id:script']}")
    expect(page.locator("h1")).to_have_text(SCRIPT)
    expect(page.locator("#timeline strong")).to_have_text(SCRIPT)
    expect(page.locator("#graph strong").last).to_have_text(SCRIPT)


def test_ten_thousand_identifiers_make_a_short_page(world, page):
    page.goto(f"/entity/{world.ids()['user_id:busy']}")
    expect(page.locator("#graph strong").last).to_have_text("9,990 more")
    page.locator("#identifiers").get_by_role("link", name="Show more 24 of 10,002").click()
    expect(page.locator("#identifiers dt")).to_have_count(48)


@pytest.mark.slow
def test_lists_grow_in_place_and_keep_their_length_on_the_way_back(crowded, open_tab):
    with served(crowded) as server:
        page = open_tab(server)
        page.goto(f"/entity/{crowded.ids()['user_id:busy']}")
        page.locator("#traits summary").click()
        lists = {"#traits s": 30, "#states li": 30, "#relationships .row": 31, "#timeline li": 48}
        for items, count in lists.items():
            link = page.locator(f"{items.split()[0]} a.more")
            link.focus()
            scrolled = page.evaluate("scrollY")
            link.press("Enter")
            expect(page.locator(items)).to_have_count(count)
            assert page.evaluate("scrollY") == scrolled
        expect(page.locator("a.more")).to_have_text(["Show more 48 of 2,000"])

        page.goto("/health/conflicts")
        page.locator("a.more").click()
        page.locator("#rows tr").nth(40).get_by_role("link", name="Compare").click()
        expect(page.locator("#parts h2")).to_have_text("Afterwards: 1 entity")
        page.go_back()
        expect(page.locator("#rows tr").nth(40)).to_be_in_viewport()


@pytest.mark.slow
def test_on_a_phone_no_page_is_too_wide_and_a_swipe_over_the_graph_scrolls(world, server, open_tab):
    page = open_tab(server, viewport={"width": 360, "height": 700}, has_touch=True)
    paths = ["/", "/health", "/health/conflicts", "/review", "/decisions", "/explain?a=u1&b=u2", "/merge?a=u1&b=u2"]
    for path in (*paths, f"/entity/{world.ids()['user_id:u1']}"):
        page.goto(path)
        widths = page.locator("html, .card").evaluate_all("all => all.map(box => box.scrollWidth - box.clientWidth)")
        assert (path, max(widths)) == (path, 0)

    top = page.locator("#graph").bounding_box()["y"]
    touch = page.context.new_cdp_session(page)
    for kind, heights in (("touchStart", [150]), *(("touchMove", [y]) for y in (100, 50, 0)), ("touchEnd", [])):
        touch.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": 180, "y": top + y} for y in heights]}
        )
    expect(page.locator("header.top")).not_to_be_in_viewport()
