"""The page, in real headless Chromium."""

from threading import Thread

import pytest

from gamestate.inspector.server import listen

playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")


@pytest.fixture(scope="module")
def context(browser):
    return browser.new_context()


@pytest.fixture
def page(context):
    """Every test also checks for script errors, and for requests to anywhere else."""
    page, faults = context.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda line: "Failed to load" in line.text or faults.append(line.text))
    page.on(
        "request", lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request.url)
    )
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def visit(session_on, page, tmp_path, monkeypatch):
    """Opens the page on a world, a file or a database. `prepare` is given the store first."""
    monkeypatch.chdir(tmp_path)
    servers = []

    def visit(world, *specs, played=(), prepare=None, size=(1280, 800), **options):
        session = session_on(world, *specs, **options)
        for event in played:
            session.store.dispatch(event)
        if prepare:
            prepare(session.store)
        servers.append(server := listen(session, 0))
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.goto(f"http://127.0.0.1:{server.port}/")
        playwright.expect(page.locator("body")).to_have_attribute("aria-busy", "false")
        return page

    yield visit
    for server in servers:
        server.shutdown()
