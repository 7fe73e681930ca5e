import pytest

pytest.importorskip("uvicorn", reason="the card server needs the `server` extra")

from tests.examples.server.client import Site
from tests.history.conftest import database, postgres, postgres_server, sqlite  # noqa: F401 - fixtures


@pytest.fixture
def serve():
    """Starts servers on threads, and stops them afterwards."""
    sites = []
    yield lambda *args, **options: sites.append(Site(*args, **options)) or sites[-1]
    for site in sites:
        site.stop()


@pytest.fixture
def site(serve, sqlite):  # noqa: F811
    return serve(sqlite)
