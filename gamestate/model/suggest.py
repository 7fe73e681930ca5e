"""Finds what a mistyped address or template may have meant."""

from collections.abc import Iterable
from functools import lru_cache
from heapq import nlargest
from itertools import takewhile
from operator import eq

_LONGEST = 300  # difflib is quadratic in the length of what it compares


def suggestion(wrong: str, candidates: Iterable[str], cutoff: float = 0.6) -> str:
    """The end of an error's sentence, naming up to three near candidates; empty if none is near."""
    from difflib import SequenceMatcher  # only errors need it, so it stays out of start-up

    folded = wrong.casefold()

    def shared_ends(candidate: str) -> int:
        other = candidate.casefold()
        ends = sum(sum(takewhile(bool, map(eq, folded[::step], other[::step]))) for step in (1, -1))
        return 2 * min(ends, len(folded), len(other)) - len(other)

    def likeness(candidate: str) -> float:
        return SequenceMatcher(None, folded[-_LONGEST:], candidate.casefold()[-_LONGEST:], False).ratio()

    shortlist = nlargest(8, sorted(set(candidates)), key=shared_ends)
    scored = nlargest(
        3, ((likeness(candidate), candidate) for candidate in shortlist), key=lambda pair: pair[0]
    )
    near = [candidate for score, candidate in scored if score >= cutoff]
    return f"; did you mean {' or '.join(near)}?" if near else ""


@lru_cache(maxsize=256)
def ending_like(template: str, others: tuple[str, ...]) -> list[str]:
    """Those whose last parts are the template's parts, or nearly so."""

    def parts(name: str) -> list[str]:
        return name.casefold().replace(")", "").split("(")

    def is_like(a: str, b: str) -> bool:
        cutoff = 0.75 if sorted(a) == sorted(b) else 0.8  # so that crad is like card, but cart is not
        return a == b or bool(suggestion(a, [b], cutoff))

    own = parts(template)
    ends = ((other, parts(other)[-len(own) :]) for other in others)
    return [other for other, end in ends if len(end) == len(own) and all(map(is_like, own, end))]
