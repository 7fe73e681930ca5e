"""A square's `own` settings, which the old game lays over `background` while the player is there."""

from gamestate.dressup.legacy import Json


def applied_own(world: Json) -> Json:
    own: Json = world["cells"].get(world.get("applied"), {}).get("own", {})
    return own


def global_settings(background: Json, world: Json, own: Json) -> Json:
    """`background` as it would be with no square applied. `own` is what was laid over it."""
    settings = {key: value for key, value in background.items() if key not in own} if own else background
    return settings | dict(world.get("tpl", {}))


def apply_own(settings: Json, world: Json, square: str | None) -> Json:
    """The background for a square, given the global settings. The world notes what that displaces."""
    world["applied"] = square
    own = applied_own(world)
    world["tpl"] = {key: settings[key] for key in own if key in settings}
    return {key: value for key, value in (settings | own).items() if key not in own or value is not None}
