"""A client of the API, and rules for the house."""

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

    def get(self, path, status=200, **query):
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

    def pages(self, path, items, **query):
        """The items of each page in turn."""
        page = self.get(path, **query)
        found = [page[items]]
        while page["next"] is not None:
            page = self.get(path, start=page["next"], **query)
            found.append(page[items])
        return found


def flat(pages):
    return [item for page in pages for item in page]


def _checked(response, status):
    assert response.status_code == status, response.text
    return response.json if status == 200 else response.json["error"]
