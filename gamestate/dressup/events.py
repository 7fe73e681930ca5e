"""The game's own events, beside the built-in `Leave`, `Pull` and `Fall`."""

from gamestate import Address, Event


class StepOn(Event):
    """The actor steps on a plate."""

    plate: Address


class StepOff(Event):
    """The actor steps off the plate that they hold down, on their way elsewhere."""

    chosen = False


class PutOn(Event):
    """The actor takes a thing from the backpack, and puts it on a plate."""

    plate: Address
    thing: Address


class OpenChest(Event):
    """The actor opens a chest, and takes what it gives."""

    chest: Address


class PickUp(Event):
    """The actor puts a thing in the backpack."""

    thing: Address


class PutDown(Event):
    """The actor takes a thing from the backpack, and puts it on the floor."""

    thing: Address


class GoBack(Event):
    """The actor returns to the start of the trip that led to this place. What was done since stays done."""

    place: Address


class Visit(Event):
    """The actor is about to enter a place, which may be due the things of its first visit."""

    chosen = False
    place: Address


class Weigh(Event):
    """What is on the floor of a place has changed, so its plates go down or up."""

    chosen = False
    place: Address
