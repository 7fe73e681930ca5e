"""What an import did."""

from collections.abc import Sequence

import msgspec

_MAX_SHOWN = 6


class Note(msgspec.Struct, frozen=True):
    """A sentence, and the addresses that it is about."""

    what: str
    addresses: tuple[str, ...] = ()

    def __str__(self) -> str:
        return "\n      ".join([self.what, *first_of(self.addresses, _MAX_SHOWN)])


class Report(msgspec.Struct):
    """Counts of what was minted, and notes on the rest. `str` gives it for people, `to_data` for scripts."""

    worlds: int = 0
    places: int = 0
    things: int = 0
    fixtures: int = 0
    people: int = 0
    upgraded: list[Note] = []
    copied: list[Note] = []
    kept: list[Note] = []
    dangling: list[Note] = []
    unplayed: list[Note] = []
    renamed: list[Note] = []

    def to_data(self) -> dict[str, object]:
        return dict(msgspec.to_builtins(self))

    def __str__(self) -> str:
        counts = [
            (self.worlds, "world", "worlds"),
            (self.places, "place", "places"),
            (self.things, "thing", "things"),
            (self.fixtures, "fixture", "fixtures"),
            (self.people, "person", "people"),
        ]
        lines = ["Minted " + ", ".join(f"{n:,} {one if n == 1 else many}" for n, one, many in counts) + "."]
        for title, notes in (
            ("Upgraded or reconciled, as the old game does on loading", self.upgraded),
            ("Shared in the old game, and separate here", self.copied),
            ("Kept unread", self.kept),
            ("Left dangling", self.dangling),
            ("Carried through, but not played", self.unplayed),
            ("Ids that could not be kept", self.renamed),
        ):
            if notes:
                lines += [f"{title}:", *(f"  - {note}" for note in notes)]
        return "\n".join(lines)


def note(what: str, *addresses: object) -> Note:
    return Note(what, tuple(map(str, addresses)))


def first_of(items: Sequence[str], limit: int) -> Sequence[str]:
    """
    >>> first_of(["a", "b", "c"], 1)
    ['a', 'and 2 more']
    """
    return items if len(items) <= limit else [*items[:limit], f"and {len(items) - limit:,} more"]
