"""What each request may hold. Anything else is a 400 that names the field."""

from typing import Annotated, Any, TypeVar

import msgspec
from flask import request
from werkzeug.exceptions import BadRequest

Count = Annotated[int, msgspec.Meta(ge=0, le=2**53)]
Coordinate = Annotated[int, msgspec.Meta(ge=-(2**53), le=2**53)]
Side = Annotated[int, msgspec.Meta(ge=1, le=40)]
BoardSide = Annotated[int, msgspec.Meta(ge=1, le=160)]
Positions = Annotated[str, msgspec.Meta(pattern=r"^([0-9]{1,9}(\.[0-9]{1,9}){0,63})?$")]


class Request(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    player: str | None = None  # answer from this person's view, and act as them
    brief: bool = False  # summarise large values, and give a change to a collection as the items that differ


class Paged(Request, kw_only=True):
    start: Count = msgspec.field(default=0, name="from")


class OfRecord(Paged):
    id: str


class OfSetting(Request):
    id: str
    name: str
    path: Positions = ""  # positions within the value, such as 3.4 for grid[3, 4]

    def positions(self) -> list[int]:
        return [int(position) for position in self.path.split(".") if position]


class Value(OfSetting, kw_only=True):
    start: Count = msgspec.field(default=0, name="from")


class Edit(OfSetting, kw_only=True):
    text: str


class Tree(Request):
    under: str = ""
    before: str = ""
    start: str = msgspec.field(default="", name="from")


class Search(Request):
    q: Annotated[str, msgspec.Meta(max_length=500)]
    start: str = msgspec.field(default="", name="from")


class Map(Request):
    at: str | None = None
    inside: bool | None = None  # true for a square's rooms; false for the nearest grid, even from off it
    cols: Side = 15
    rows: Side = 15
    col: Coordinate | None = None
    row: Coordinate | None = None


class Tiles(Request):
    at: str | None = None
    grid: str | None = None
    cols: BoardSide = 41
    rows: BoardSide = 41
    col: Coordinate | None = None
    row: Coordinate | None = None


class Events(Paged):
    offers: bool = True  # whether to list the game's offers
    at: str | None = None  # as if the friend stood there
    actor: str | None = None
    about: str | None = None  # keep only the events that name this address


class Preview(Paged):
    event: dict[str, Any]
    at: str | None = None
    actor: str | None = None


class Steps(Paged):
    count: Annotated[int, msgspec.Meta(ge=0, le=200)] = 50


class Source(Request):
    rule: str


class Dispatch(Request):
    event: dict[str, Any]
    actor: str | None = None
    expect: Count | None = None  # a revision


class Goto(Request):
    step: Count


class Switch(Request):
    line: str


class UseRules(Request):
    rule_set: Count


class Save(Request):
    overwrite: bool = False


class SaveAside(Request):
    history: bool = False


R = TypeVar("R", bound=Request)


def read(shape: type[R]) -> R:
    """The body of a POST, or else the query."""
    try:
        if request.method == "POST":
            return msgspec.json.decode(request.get_data() or b"{}", type=shape)
        return msgspec.convert(request.args.to_dict(), shape, strict=False)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        fields = ", ".join(shape.__struct_encode_fields__)
        raise BadRequest(f"The request is malformed: {error}. Its fields are {fields}.") from None
