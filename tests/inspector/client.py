"""A client of the API, and rules for the house."""

import json
import re
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

from gamestate import Event, message_to_json
from gamestate.inspector.server import create_app

DRESSUP = "gamestate.dressup"
RULES = """\
from typing import NamedTuple

from gamestate import Flip, Pull, Rules, Say, Swing, Symbol

rules = Rules()


class Lamp(NamedTuple):
    id: Symbol
    lit: bool


@rules.on(Pull, "lamp", view=lambda world, e: Lamp(e.thing, world.setting(e.thing, "on")))
def switch(lamp, g, e):
    return [Flip(lamp.id), Say("Click.")]


@rules.on(Pull, "door")
def door(world, g, e):
    return [Swing(e.thing, open=True)]
"""


class Client:
    def __init__(self, session):
        self.session = session
        self.http = create_app(session).test_client()

    def get(self, path, /, status=200, **query):
        if "start" in query:
            query["from"] = query.pop("start")
        return _checked(self.http.get(f"/api/{path}", query_string=query), status)

    def post(self, path, /, status=200, **body):
        body = {
            key: message_to_json(value) if isinstance(value, Event) else value for key, value in body.items()
        }
        return _checked(self.http.post(f"/api/{path}", json=body), status)

    def play(self, *events):
        return [self.post("dispatch", event=event) for event in events][-1]

    def pages(self, path, items, /, **query):
        """The items of each page in turn."""
        page = self.get(path, **query)
        found = [page[items]]
        while page["next"] is not None:
            page = self.get(path, start=page["next"], **query)
            found.append(page[items])
        return found


@contextmanager
def running(folder, *arguments, within=(), **options):
    """The real command, and its page's URL. It answers Ctrl-C even if the tests were started in the background."""
    program = (
        "import signal, sys; from gamestate.cli import main; "
        "signal.signal(signal.SIGINT, signal.default_int_handler); "
        "hasattr(signal, 'SIGHUP') and signal.signal(signal.SIGHUP, signal.SIG_DFL); sys.exit(main())"
    )
    command = [*within, sys.executable, "-c", program, "inspect", "--port", "0", *arguments]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=folder, stdout=pipe, stderr=pipe, text=True, **options) as process:
        try:
            yield process, re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.kill()


def ask(url, path, body=None):
    connection = HTTPConnection(urlsplit(url).netloc, timeout=30)
    with closing(connection):
        headers = {"Content-Type": "application/json"}
        connection.request("POST" if body else "GET", f"/api/{path}", body and json.dumps(body), headers)
        return json.load(connection.getresponse())


def flat(pages):
    return [item for page in pages for item in page]


def _checked(response, status):
    assert response.status_code == status, response.text
    return response.json if status == 200 else response.json["error"]
