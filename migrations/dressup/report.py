"""What an import did."""

import msgspec

_MOST_SHOWN = 6


class Note(msgspec.Struct, frozen=True):
    """A sentence, and the addresses that it is about."""

    what: str
    addresses: tuple[str, ...] = ()

    def __str__(self) -> str:
        more = len(self.addresses) - _MOST_SHOWN
        lines = [self.what, *self.addresses[:_MOST_SHOWN], *[f"and {more:,} more"] * (more > 0)]
        return "\n      ".join(lines)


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
            ("Shared in the old game, and copied to each place that showed it", self.copied),
            ("Kept unread", self.kept),
            ("Left dangling", self.dangling),
            ("Carried through, but not played", self.unplayed),
            ("Ids that could not be kept", self.renamed),
        ):
            lines += [f"{title}:", *(f"  - {note}" for note in notes)] if notes else []
        return "\n".join(lines)


def note(what: str, *addresses: object) -> Note:
    return Note(what, tuple(map(str, addresses)))
