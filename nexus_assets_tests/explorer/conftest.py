import os
import shutil
from contextlib import ExitStack

import pytest

from nexus_assets_tests.api.crowded import crowded  # noqa: F401
from nexus_assets_tests.api.world import nexus, world  # noqa: F401
from nexus_assets_tests.explorer.server import served


@pytest.fixture(scope="package")
def server(world):  # noqa: F811
    with served(world) as found:
        yield found


@pytest.fixture(scope="package")
def browser():
    from playwright.sync_api import expect, sync_playwright

    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def open_tab(browser):
    """Opens a server's printed address in a tab that fails its test on a script error or a request to elsewhere."""
    faults = []

    def on_console(message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            faults.append(message.text)

    def opened(server, **options):
        tab = stack.enter_context(browser.new_page(base_url=server.origin, **options))
        tab.on("pageerror", faults.append)
        tab.on("console", on_console)
        tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        tab.on("request", lambda request: request.url.startswith(server.origin) or faults.append(request.url))
        tab.on("response", lambda response: response.status < 500 or faults.append(response.url))
        tab.goto(server.address)
        return tab

    with ExitStack() as stack:
        yield opened
    assert faults == []
