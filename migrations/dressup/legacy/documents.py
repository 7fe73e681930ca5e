"""The containers that a state comes in: a saved file, the browser's bare state, or a bare world."""

import json
import os
from typing import Literal, NamedTuple

from gamestate.dressup.legacy import Json
from gamestate.saves.files import file_errors, refuse_database
from migrations.dressup.errors import Path, fault_at
from migrations.dressup.legacy.escapes import MAX_DEPTH, escaped

MAX_BYTES = 64 * 2**20
NEW_FILE = {"app": "dress-up", "version": 1}

Container = Literal["file", "state", "world"]
_SIGNS_OF_A_STATE = ("world", "background", "face", "hair", "body", "shirt")


class Document(NamedTuple):
    container: Container
    wrapper: Json
    state: Json

    def path(self, *steps: str | int) -> Path:
        """The path in the document of a path in its state."""
        return {"file": ("state", *steps), "state": steps, "world": steps[1:]}[self.container]


def read(source: object) -> Document:
    """A path or parsed JSON, as a copy that is free to change."""
    document = escaped(_parsed(source) if isinstance(source, str | os.PathLike) else source)
    if not isinstance(document, dict):
        raise fault_at((), "is not a save of the old game, which is a JSON object")
    if document.get("state"):
        state = document.pop("state")
        found = Document("file", document, state)
    elif "cells" in document and "world" not in document:
        found = Document("world", {}, {"world": document})
    else:
        found = Document("state", {}, document)
    if not (isinstance(found.state, dict) and any(key in found.state for key in _SIGNS_OF_A_STATE)):
        raise fault_at(
            found.path(), 'is not a save of the old game: it has no "world", "background" or "cells"'
        )
    return found


def wrapped(container: Container, wrapper: Json, state: Json) -> Json:
    """A state in the container that it came in. A bare world that has outgrown its own becomes a file."""
    if container == "world" and len(state) == 1:
        return dict(state["world"])
    if container == "state":
        return state
    return (wrapper if container == "file" else NEW_FILE) | {"state": state}


def _parsed(path: str | os.PathLike[str]) -> object:
    with file_errors("read", path):
        refuse_database(path)
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise fault_at((), f"is over {MAX_BYTES // 2**20} MB, far more than the old game can write")
    try:
        return json.loads(data)
    except RecursionError:
        raise fault_at((), f"nests over {MAX_DEPTH} deep") from None
    except ValueError as error:
        cause = "is not JSON"
        if isinstance(error, json.JSONDecodeError) and error.doc.lstrip().startswith("{"):
            cause = f"is cut short or damaged at line {error.lineno}, column {error.colno}"
        raise fault_at((), f"{cause if data else 'is empty'}, so not a save of the old game") from None
