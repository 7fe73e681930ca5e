"""Serves the inspector to this machine alone."""

import mimetypes
import socket
from pathlib import Path

from flask import Flask, Response
from flask.json.provider import DefaultJSONProvider
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from gamestate.inspector.api import routes
from gamestate.inspector.guards import guard
from gamestate.inspector.session import Session

LOOPBACK = "127.0.0.1"


class _InOrder(DefaultJSONProvider):
    sort_keys = False  # an event's fields and a place's ways have an order


class _Quiet(WSGIRequestHandler):
    timeout = 60

    def log(self, type: str, message: str, *args: object) -> None:
        """The page asks for the state every second, which would bury the terminal."""


def create_app(session: Session) -> Flask:
    # Windows may say text/plain, which browsers refuse for a module.
    mimetypes.add_type("text/javascript", ".js")
    app = Flask(__name__, static_folder=Path(__file__).with_name("static"))
    app.json = _InOrder(app)
    guard(app)
    app.register_blueprint(routes(session), url_prefix="/api")

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    return app


def listen(session: Session, port: int) -> BaseWSGIServer:
    """A server that is bound, but not yet serving. Port 0 picks a free one. A port in use is an OSError."""
    # Bound here, because Werkzeug would print its own message and exit.
    with socket.create_server((LOOPBACK, port)) as bound:
        app, port = create_app(session), bound.getsockname()[1]
        return make_server(LOOPBACK, port, app, threaded=True, request_handler=_Quiet, fd=bound.fileno())
