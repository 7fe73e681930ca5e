"""What a player may call the things in reach, and what we call them back."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence, Set
from contextlib import suppress

from gamestate import Symbol, SymbolError, World, parse_sym
from gamestate.model.squares import STEPS
from gamestate.state import browse
from gamestate.tools.display.phrases import noun_of, words
from symbols.symbol import unchecked

ARTICLES = frozenset({"the", "a", "an", "my"})
COMPASS = frozenset(map(str.lower, STEPS))
DIRECTIONS = COMPASS | {"u", "d", "l", "r", "in", "out"}
_SHORT = {word: word[0] for word in ("north", "east", "south", "west", "left", "right")}
_SHORT |= {"northeast": "ne", "southeast": "se", "southwest": "sw", "northwest": "nw"}
_SHORT |= {"inside": "in", "outside": "out"}
_VERTICAL = {"up": "u", "down": "d"}  # not in the names of things: `pull lever down` is not lever(D)
_SELF = (["me"], ["myself"], ["self"])


def loose_words(text: str) -> list[str]:
    """As `words`, with each side and compass point spelled one way.

    >>> loose_words("left lever"), loose_words("North")
    (['l', 'lever'], ['n'])
    """
    return [_SHORT.get(word, word) for word in words(text)]


def direction(text: str) -> str:
    """One spelling for all the ways to write a direction.

    >>> {direction(text) for text in ("NE", "north-east", "North East", "northeast")}
    {'ne'}

    Other text loses only its case and its spacing. `n e` and `north, east` may be two moves, so they are no diagonal.

    >>> direction("Door_3"), direction("n e"), direction("C#")
    ('door 3', 'n e', 'c #')
    """
    parts = re.findall(r"[^\W\d_]+|(?<!\w)-\d+|\d+|[^\w\s()-]", text.casefold().rstrip(".!")) or [text]
    whole = "".join(parts)
    if whole in _SHORT or whole in _VERTICAL:
        return (_SHORT | _VERTICAL)[whole]
    return " ".join(parts)


def same_but_for_case(text: str, names: Sequence[str]) -> list[str]:
    """The name that is this very text, or else those that differ from it only in letter case."""
    return [text] if text in names else [name for name in names if name.casefold() == text.casefold()]


def labels_meant(text: str, labels: Sequence[str]) -> list[str]:
    """The labels of ways or choices that a text means: as typed, or in another case or spelling.

    >>> labels_meant("down", ["U", "D"]), labels_meant("down", ["A", "B", "C", "D"])
    (['D'], [])
    """
    if exact := same_but_for_case(text, labels):
        return exact
    letters = {label.casefold() for label in labels if len(label) == 1 and label.isalpha()}
    if letters - DIRECTIONS:  # they are lettered, so none is short for a direction
        labels = [label for label in labels if len(label) > 1]
    return [label for label in labels if direction(label) == direction(text)]


def without(fillers: Set[str], tokens: Sequence[str]) -> str:
    """The words, from the first that means something."""
    start = next((index for index, token in enumerate(tokens) if token.casefold() not in fillers), None)
    return " ".join(tokens[-1:] if start is None else tokens[start:])


def unquoted(text: str) -> str:
    """Text without the quotes around it, if it has one pair.

    >>> unquoted('"my save"'), unquoted("'tis"), unquoted('"a" or "b"')
    ('my save', "'tis", '"a" or "b"')
    """
    return text[1:-1] if re.fullmatch(r"\"[^\"]*\"|'[^']*'", text) else text


def last_step(address: Symbol) -> str:
    """`lever(L)` for `castle(N)(room(3))(lever(L))`."""
    owner = address.owner
    return address.printed[len(owner.printed) + 1 : -1] if owner else address.printed


def best_matches(
    phrase: str, named: Mapping[Symbol, str], spell: Callable[[str], list[str]] = loose_words
) -> list[Symbol]:
    """The addresses that a phrase fits best. Each comes with more words that describe it."""
    ranks = {address: _rank(phrase, address, more, spell) for address, more in named.items()}
    best = max(ranks.values(), default=0)
    return [address for address, rank in ranks.items() if best and rank == best]


def _rank(phrase: str, address: Symbol, more: str, spell: Callable[[str], list[str]]) -> int:
    step = last_step(address)
    typed, own = words(phrase), words(step)
    if phrase == step:
        return 5
    if not typed:
        return 0
    # So `lever L` is lever(L) rather than boulder_lever(L), and `room 3 lever L` is the one in room 3.
    if len(typed) >= len(own) and words(address.printed)[-len(typed) :] == typed:
        return 4
    if typed == words(address.kind) or sorted(spell(phrase)) == sorted(spell(step)):
        return 3
    return 2 if set(spell(phrase)) <= set(spell(f"{step} {more}")) else 0


def description(world: World, address: Symbol, template: str) -> str:
    """The words that describe a record, beside those of its address."""
    return " ".join([template, *(str(world.setting(address, name, "")) for name in ("name", "what"))])


class Names:
    """The things in one actor's reach, in one world."""

    def __init__(self, world: World, actor: Symbol | None) -> None:
        near = browse.in_reach(world, actor.printed) if actor else {}
        self._world, self._actor = world, actor
        self._more = {unchecked(key): description(world, unchecked(key), near[key]) for key in near}
        self._texts = [f"{address} {more}".casefold() for address, more in self._more.items()]
        self._alike = Counter(self._more.values())
        self._found: dict[str, list[Symbol]] = {}
        self.near: Sequence[Symbol] = list(self._more)

    def find(self, phrase: str) -> list[Symbol]:
        """What a phrase may mean. A full address means itself, in reach or not, and there or not."""
        if phrase not in self._found:
            self._found[phrase] = self._search(phrase)
        return self._found[phrase]

    def label(self, address: Symbol) -> str:
        """A short name that `find` reads back as this address alone."""
        if address not in self._more:
            return address.printed
        step, noun = last_step(address), noun_of(self._world, address)
        names = [step]
        if isinstance(address.name, int) and noun != Symbol(self._world[address].template).kind:
            names = [f"{noun} {address.name}", step]  # which say more than `item(1)`
            if self._alike[self._more[address]] == 1:
                names.insert(0, noun)
        if address.owner:
            names.append(f"{last_step(address.owner)}.{step}")
        return next((name for name in names if self.find(name) == [address]), address.printed)

    def _search(self, phrase: str) -> list[Symbol]:
        with suppress(SymbolError):
            if "(" in phrase and self._can_name(address := parse_sym(phrase)):
                return [address]
        if self._actor and words(phrase) in _SELF:
            return [self._actor]
        # Ranking is slow beside a search for text, which rules out most of a crowd.
        likely = list(zip(self._more, self._texts, strict=True))
        for word in words(phrase):
            if word not in _SHORT:
                likely = [pair for pair in likely if word in pair[1]]
            if word.isdecimal():
                is_whole = re.compile(rf"(?<!\d){word}(?!\d)").search
                likely = [pair for pair in likely if is_whole(pair[1])]
        found = best_matches(phrase, {address: self._more[address] for address, _ in likely})
        with suppress(SymbolError):
            address = parse_sym(phrase)
            # The rules answer for any other address, in words that do not tell whether it exists.
            if not found and (self._can_name(address) or (address.owner and "(" in phrase)):
                return [address]
        return found

    def _can_name(self, address: Symbol) -> bool:
        return address in (self._more if self._actor else self._world)
