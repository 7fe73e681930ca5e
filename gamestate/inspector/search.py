"""Finds records by the words of their addresses and templates, a page at a time.

It goes through the world twice: for records that are named by a word, and then for the other matches.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from gamestate import SymbolError, World
from gamestate.inspector.addresses import PAGE, summary
from gamestate.state import browse
from symbols.order import sort_key
from symbols.parser import normalize

SCAN = 20_000
SCAN_NAMES = 400_000  # this pass reads only ids, which is much quicker
_BY_NAME = "="  # starts the `from` of a page in the first pass, and no address


def search(world: World, query: str, start: str) -> dict[str, Any]:
    """Records whose address or template has every word of the query. One call reads a bounded number of them."""
    words = query.casefold().replace(".", " ").split()
    spelled = None
    with suppress(SymbolError):
        spelled = normalize(query)
    names = "|".join(re.escape(word.rstrip(")")) for word in words)
    # A word is the kind or the name in the last step, as `square` and `e4` are in `world(start)(square(E4))`.
    by_name = re.compile(rf'(?<![^("])(?:{names})"?(?:\([^()]*)?\)*$').search
    whole = [re.compile(rf"(?<!\w){re.escape(word)}(?!\w)").search for word in words]

    def text_of(key: str) -> str:
        return f"{key} {browse.template(world, key)}".casefold()

    def is_exact(key: str) -> bool:
        folded = key.casefold()
        if key == spelled or not (any(map(folded.__contains__, words)) and by_name(folded)):
            return False
        text = text_of(key)
        return all(has_word(text) for has_word in whole)

    def is_partial(key: str) -> bool:
        return all(map(text_of(key).__contains__, words)) and key != spelled and not is_exact(key)

    def rank(key: str) -> tuple[int, Any]:
        """Whole words first, and those of the template before those of an owner."""
        texts = text_of(key), browse.template(world, key).casefold()
        return -sum(bool(has_word(text)) for has_word in whole for text in texts), sort_key(key)

    found = [spelled] if spelled and not start and spelled in world else []
    following: str | None = None
    if not start or start.startswith(_BY_NAME):
        named, rest = _scan(world, start[1:], SCAN_NAMES, PAGE, is_exact)
        found += sorted(named, key=sort_key)
        following, start = rest and _BY_NAME + rest, ""
    if following is None:
        room = max(PAGE - len(found), 1)
        others, following = _scan(world, start, SCAN, room, is_partial)
        found += sorted(others, key=rank)
    return {"found": [summary(world, key) for key in found], "next": following}


def _scan(
    world: World, start: str, limit: int, room: int, fits: Callable[[str], bool]
) -> tuple[list[str], str | None]:
    """The ids that fit, and the one to go on from."""
    found: list[str] = []
    for done, key in enumerate(browse.keys(world, start, limit=limit + 1)):
        if done == limit or len(found) == room:
            return found, key
        if fits(key):
            found.append(key)
    return found, None
