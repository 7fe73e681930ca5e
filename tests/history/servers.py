"""A PostgreSQL server to crash, a PgBouncer, and a proxy that misbehaves. All use sockets in one folder."""

import os
import select
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Event, Thread

import pytest

PORT, POOLER_PORT, PROXY_PORT = 5432, 6432, 7432  # these only name the sockets


def program(name, *folders):
    path = shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ.get("PATH", "")]))
    return path or pytest.skip(f"{name} is not installed")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Server:
    def __init__(self, folder, user):
        self.folder, self._user = folder, user

    def url(self, database="postgres", port=PORT):
        return f"postgresql://gamestate@/{database}?host={self.folder}&port={port}"

    def connect(self, database="postgres", port=PORT):
        import psycopg

        return psycopg.connect(self.url(database, port), autocommit=True, prepare_threshold=None)

    def run(self, sql):
        with self.connect() as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else None

    def answers(self, port=PORT):
        import psycopg

        with suppress(psycopg.OperationalError), self.connect(port=port):
            return True
        return False

    def start(self, *command):
        quiet = subprocess.DEVNULL
        return subprocess.Popen(command, cwd=self.folder, user=self._user, stdout=quiet, stderr=quiet)

    @contextmanager
    def running(self, port, *command):
        with self.start(*command) as process:
            try:
                wait_until(lambda: self.answers(port))
                yield
            finally:
                process.send_signal(signal.SIGQUIT if port == PORT else signal.SIGTERM)

    @contextmanager
    def crashing(self):
        """The server crashes at the end of this block, and has written nothing that was not waited for within it."""
        find = "SELECT pid FROM pg_stat_activity WHERE backend_type = 'walwriter'"
        self.run("CHECKPOINT")
        wait_until(lambda: self.run(find))
        [(writer,)] = before = self.run(find)
        os.kill(writer, signal.SIGSTOP)
        try:
            yield
        finally:
            os.kill(writer, signal.SIGKILL)  # the server then drops its memory, and recovers from the disk

        def has_recovered():
            import psycopg

            with suppress(psycopg.OperationalError):
                return self.run(find) not in ([], before)

        wait_until(has_recovered)

    @contextmanager
    def pooler(self):
        """All its clients take turns on one connection to the server."""
        settings = self.folder / "pgbouncer.ini"
        settings.write_text(
            f"[databases]\n* = host={self.folder} user=gamestate\n"
            f"[pgbouncer]\nunix_socket_dir = {self.folder}\nlisten_port = {POOLER_PORT}\n"
            "auth_type = any\npool_mode = transaction\ndefault_pool_size = 1\n"
        )
        with self.running(POOLER_PORT, program("pgbouncer", "/usr/sbin"), settings):
            yield


@contextmanager
def own_server():
    pytest.importorskip("psycopg")
    if os.name != "posix":
        pytest.skip("needs POSIX")
    initdb = Path(program("initdb", *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)))
    user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        server = Server(Path(folder), user)
        with server.start(
            initdb, "db", "-U", "gamestate", "--auth=trust", "--no-sync", "-E", "UTF8", "--locale=C"
        ) as made:
            assert made.wait() == 0
        options = (
            "listen_addresses=",
            "fsync=off",
            "autovacuum=off",
            "bgwriter_lru_maxpages=0",
            f"port={PORT}",
        )
        with server.running(
            PORT, initdb.with_name("postgres"), "-D", "db", "-k", folder, *(f"--{o}" for o in options)
        ):
            yield server


class Proxy:
    """Passes bytes to and from the server, until it meets those that `fail` names."""

    def __init__(self, server):
        self._folder, self._trigger, self._how, self._stopped = server.folder, None, None, Event()
        self.release, self.is_silent = Event(), False

    def fail(self, trigger, how):
        """The client is cut off, and its message is "lost", is "delivered", or is "late": it waits for `release`.

        With "silence" it is lost, and nothing is cut off or answered until `is_silent` is cleared.
        """
        self._trigger, self._how = trigger, how

    @contextmanager
    def running(self):
        path = self._folder / f".s.PGSQL.{PROXY_PORT}"
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(str(path))
            listener.listen()
            thread = Thread(target=self._accept, args=(listener,))
            thread.start()
            try:
                yield self
            finally:
                self._stopped.set()
                self.release.set()
                thread.join()
                path.unlink()

    def _accept(self, listener):
        with ExitStack() as threads:
            while not self._stopped.is_set():
                if select.select([listener], [], [], 0.02)[0]:
                    thread = Thread(target=self._relay, args=(listener.accept()[0],))
                    thread.start()
                    threads.callback(thread.join)

    def _relay(self, client):
        with client, socket.socket(socket.AF_UNIX) as server, suppress(OSError):
            server.connect(str(self._folder / f".s.PGSQL.{PORT}"))
            while not self._stopped.is_set():
                for source in select.select([client, server], [], [], 0.02)[0]:
                    if not (data := source.recv(2**16)):
                        return
                    if source is client and self._trigger and self._trigger in data:
                        self._trigger, self.is_silent = None, self._how == "silence"
                        if not self.is_silent:
                            return self._cut(client, server, data)
                    if not self.is_silent:
                        (server if source is client else client).sendall(data)

    def _cut(self, client, server, data):
        if self._how == "late":
            client.close()
            self.release.wait()
        if self._how != "lost":
            server.sendall(data)
            server.recv(2**16)
