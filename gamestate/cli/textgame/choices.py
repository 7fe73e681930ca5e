"""Picks one of the events that a line could mean, or asks."""

from collections.abc import Sequence

from gamestate import Event, Refused
from gamestate.cli.textgame.scene import MAX_OF_A_KIND, Scene

NOTHING_FITS = "There is nothing here to do that with."


class Ambiguous(Refused):
    """The words fit several events, or fit one only loosely."""

    def __init__(self, events: Sequence[Event]) -> None:
        super().__init__("Which do you mean?" if len(events) > 1 else "Do you mean this? Type 1 if you do.")
        self.events = list(events[:MAX_OF_A_KIND])
        self.has_more = len(events) > MAX_OF_A_KIND


def choose(scene: Scene, events: Sequence[Event], is_sure: bool = True) -> Event:
    """The only event, or the only one that the rules would accept. Unless `is_sure`, even that is a question."""
    if len(events) > scene.max_tries:
        raise Ambiguous(events)
    distinct = list({repr(event): event for event in events}.values())
    if len(distinct) == 1 and is_sure:
        return distinct[0]
    refusals = [scene.refusal(event) for event in distinct]
    allowed = [event for event, refusal in zip(distinct, refusals, strict=True) if refusal is None]
    if not allowed:
        reasons = list(dict.fromkeys(map(str, refusals)))
        raise Refused(" ".join(reasons) if len(reasons) < 3 else NOTHING_FITS)
    if len(allowed) > 1 or not is_sure:
        raise Ambiguous(allowed)
    return allowed[0]
