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

    def matches(key: str) -> bool:
        text = f"{key} {browse.template(world, key)}".casefold()
        return key != spelled and all(map(text.__contains__, words))

    def is_named(key: str) -> bool:
        folded = key.casefold()
        return any(map(folded.__contains__, words)) and by_name(folded) is not None

    found = [spelled] if spelled and not start and spelled in world else []
    following: str | None = None
    if not start or start.startswith(_BY_NAME):
        named, rest = _scan(world, start[1:], SCAN_NAMES, PAGE, lambda key: is_named(key) and matches(key))
        found += sorted(named, key=sort_key)
        following, start = rest and _BY_NAME + rest, ""
    if following is None:
        room = max(PAGE - len(found), 1)
        others, following = _scan(world, start, SCAN, room, lambda key: matches(key) and not is_named(key))
        found += sorted(others, key=lambda key: (-_whole_words(world, key, words), sort_key(key)))
    return {"found": [summary(world, key) for key in found], "next": following}


def _scan(
    world: World, start: str, limit: int, room: int, fits: Callable[[str], bool]
) -> tuple[list[str], str | None]:
    """The ids that fit, and the one to go on from."""
    found: list[str] = []
    for count, key in enumerate(browse.keys(world, start, limit=limit + 1)):
        if count == limit or len(found) == room:
            return found, key
        if fits(key):
            found.append(key)
    return found, None


def _whole_words(world: World, key: str, words: list[str]) -> int:
    """How many of the words are whole in the template, and in the address. The template's count double."""
    template, address = (re.findall(r"\w+", text.casefold()) for text in (browse.template(world, key), key))
    return sum(2 * (word in template) + (word in address) for word in words)
