import os
from itertools import count
from uuid import uuid4

import pytest

from gamestate import Pool, Store
from tests.history.game import new_world, rules
from tests.history.servers import Proxy, own_server

names = (f"games{n}" for n in count())


@pytest.fixture(scope="session")
def postgres_server():
    url = os.environ.get("GAMESTATE_TEST_POSTGRES")
    if not url:
        pytest.skip("no PostgreSQL server: set GAMESTATE_TEST_POSTGRES to the URL of one")
    import psycopg

    with psycopg.connect(url, autocommit=True) as connection:
        yield url, connection


@pytest.fixture
def postgres(postgres_server):
    """The URL of an empty schema. Its connections have the schema's name as their application_name."""
    url, connection = postgres_server
    schema = f"test_{uuid4().hex}"
    connection.execute(f"CREATE SCHEMA {schema}")
    yield f"{url}{'&' if '?' in url else '?'}options=-csearch_path%3D{schema}&application_name={schema}"
    connection.execute(f"DROP SCHEMA {schema} CASCADE")


@pytest.fixture
def sqlite(tmp_path):
    return str(tmp_path / "games.db")


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["memory", "sqlite", "postgres"])
def anywhere(request):
    """A database, or None for memory."""
    return None if request.param == "memory" else request.getfixturevalue(request.param)


@pytest.fixture
def opened():
    """Opens stores, in memory for None, and closes them afterwards."""
    stores = []

    def opened(database, start=None, rules=rules, **options):
        start = start or new_world()
        if database is None:
            return Store(start, rules, **options)
        stores.append(Store.open(database, rules, start=start, **{"synchronous": False} | options))
        return stores[-1]

    yield opened
    for store in stores:
        store.close()


@pytest.fixture
def store(opened, anywhere):
    return opened(anywhere)


@pytest.fixture
def frequent_snapshots(monkeypatch):
    """Short games then cross every boundary that long ones do."""
    monkeypatch.setattr("gamestate.history.snapshot.EVERY", 3)
    monkeypatch.setattr("gamestate.saves.snapshots._MAX_MERGED", 6)
    monkeypatch.setattr("gamestate.history.writes.MAX_IDLE_RUN", 3)
    monkeypatch.setattr("gamestate.history.steps._PAGE", 4)


@pytest.fixture(scope="session")
def server():
    """A PostgreSQL server that a test may crash."""
    with own_server() as server:
        yield server


@pytest.fixture
def name(server):
    """That of an empty database."""
    server.run(f"CREATE DATABASE {(name := next(names))}")
    return name


@pytest.fixture
def proxy(server):
    with Proxy(server).running() as proxy:
        yield proxy


@pytest.fixture
def pooled():
    """Makes pools, and closes them afterwards."""
    pools = []
    yield lambda *args, **options: pools.append(Pool(*args, **options)) or pools[-1]
    for pool in pools:
        pool.close()
