"""Keeps other sites away from the API, keeps the page to its own files, and makes every error JSON."""

from flask import Flask, Response, jsonify, request
from werkzeug.exceptions import Forbidden, HTTPException, UnsupportedMediaType

from gamestate import (
    Conflict,
    GameStateError,
    MessageError,
    Refused,
    SettingError,
    StoreError,
    SymbolError,
    UnknownAddress,
)

MAX_REQUEST = 1_000_000
HOSTS = ("127.0.0.1", "localhost")
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
# The first that fits. Any other error of ours means that the request was understood and could not be done.
_STATUSES = (
    (Refused, 422),
    (UnknownAddress, 404),
    (MessageError | SettingError | SymbolError, 400),
    (Conflict | StoreError, 409),
)


def guard(app: Flask) -> None:
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST
    app.before_request(_check_sender)
    app.after_request(_add_headers)
    app.register_error_handler(HTTPException, _http_error)
    app.register_error_handler(GameStateError, _our_error)
    app.register_error_handler(SymbolError, _our_error)


def _check_sender() -> None:
    # A site that points its own name at 127.0.0.1 is its own origin, so Host matters as much as Origin.
    host = request.headers.get("Host", "").lower()
    name, _, port = host.partition(":")
    if name not in HOSTS or (port and not port.isdecimal()):
        raise Forbidden(f"The inspector answers only at {' and '.join(HOSTS)}.")
    # Browsers send no Origin with an image or a script. A link to the page itself is harmless.
    site = request.headers.get("Sec-Fetch-Site", "none")
    is_foreign = site not in ("none", "same-origin") and request.path != "/"
    if is_foreign or request.headers.get("Origin", f"http://{host}") != f"http://{host}":
        raise Forbidden("The inspector refuses requests from other origins.")
    if request.method == "POST" and request.mimetype != "application/json":
        raise UnsupportedMediaType("Send a JSON object, with Content-Type: application/json.")


def _add_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    return response


def _http_error(error: HTTPException) -> tuple[Response, int]:
    return jsonify(error={"type": type(error).__name__, "message": error.description}), error.code or 400


def _our_error(error: Exception) -> tuple[Response, int]:
    status = next((status for kind, status in _STATUSES if isinstance(error, kind)), 422)
    name = "Refused" if isinstance(error, Refused) else type(error).__name__
    return jsonify(error={"type": name, "message": str(error)}), status
