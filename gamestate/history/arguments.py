"""Checks what a store is given."""

from gamestate.model.errors import StoreError

MAX_NAME = 200


def require_type(what: str, value: object, kind: type) -> None:
    if not isinstance(value, kind) or isinstance(value, bool):
        raise StoreError(f"{what} must be of type {kind.__name__}, not {type(value).__name__}")


def checked_name(what: str, name: str, error: type[StoreError] = StoreError) -> str:
    require_type(what, name, str)
    if not 0 < len(name) <= MAX_NAME or any(
        letter < " " or "\ud800" <= letter <= "\udfff" for letter in name
    ):
        raise error(f"{what} is 1 to {MAX_NAME} characters, with no control character, not {name!r:.240}")
    return name
