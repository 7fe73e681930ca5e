"""Opens a built page in headless Chromium, for its test and its benchmark."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING

from examples.browser.server import file_server

if TYPE_CHECKING:
    from playwright.sync_api import Browser

_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def missing() -> list[str]:
    """What this machine lacks to build the page and open it."""
    found = {"npm": shutil.which("npm"), "Chromium": _chromium(), "Playwright": find_spec("playwright")}
    return [name for name, where in found.items() if not where]


@contextmanager
def launched() -> Iterator["Browser"]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=_chromium(), args=_OFFLINE)


@contextmanager
def browsing(folder: Path) -> Iterator[tuple["Browser", str]]:
    """A browser, and the URL at which a plain file server on this machine gives the folder."""
    with file_server(folder) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            with launched() as browser:
                yield browser, f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def _chromium() -> str | None:
    return shutil.which("chromium") or shutil.which("chromium-browser")
