import gc
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from examples.browser import chromium

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()  # or each full collection would visit every test and module again


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data beside the checkout; its files are under `data/`."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the old game's own files are not part of this repository, and ../shared is absent")
    return folder


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium. Playwright's event loop runs until the module ends, so asyncio tests belong in another."""
    if lacking := set(chromium.missing()) - {"npm"}:
        pytest.skip(f"this machine lacks {' and '.join(sorted(lacking))}")
    from playwright.sync_api import expect

    expect.set_options(timeout=20_000)
    with chromium.launched() as browser:
        yield browser
