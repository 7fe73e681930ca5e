"""Reads save format 1. Its layout is that of format 2, and only its values and retired ids differ.

An array was always a list, a map's keys were texts in sorted order, and each removed number was retired by itself.
"""

from typing import Any

from gamestate.model.errors import SaveError, SettingError
from gamestate.model.values import MAX_DEPTH, freeze_setting
from gamestate.state import ids
from gamestate.state.rows import RETIRED


def restored(data: Any, depth: int = MAX_DEPTH) -> Any:
    """The frozen setting in what `unpack` gave."""
    try:
        return freeze_setting("a value", "", plain(data), depth, 2**26)
    except (SettingError, RecursionError) as error:
        raise SaveError(str(error)) from None


def plain(data: Any) -> Any:
    if isinstance(data, dict):
        if not all(type(key) is str for key in data):
            raise SaveError("a map has a key that is not text")
        return {key: plain(data[key]) for key in sorted(data)}
    return list(map(plain, data)) if isinstance(data, list | tuple) else data


def current_fact(key: str, value: Any) -> tuple[str, Any]:
    """A retired number becomes a run of one."""
    if key.startswith(RETIRED) and (numbered := ids.series_of(key.removeprefix(RETIRED))):
        return ids.run_key(*numbered), numbered[1] if value is True else value
    return key, value


def current_json(data: Any, depth: int = 0) -> Any:
    """A value in JSON of format 1, as format 2: only `$symbol` was a mark, and maps were read in sorted order."""
    if isinstance(data, list) and depth < 2 * MAX_DEPTH:
        return [current_json(item, depth + 1) for item in data]
    if not isinstance(data, dict) or depth >= 2 * MAX_DEPTH or data.keys() == {"$symbol"}:
        return data
    names = {key[1:] if key.startswith("$$") else key: key for key in data}
    return {
        "$" * name.startswith("$") + name: current_json(data[names[name]], depth + 1)
        for name in sorted(names)
    }
