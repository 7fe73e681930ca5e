"""Symbols as the language Fumola spells them."""

import re

from symbols.syntax import BARE, QUOTED

# Fumola's grammar takes none of these as a name after a backtick. It does take any quoted text.
_KEYWORDS = frozenset(
    """
    _ actor and assert async await break case catch class continue debug debug_show do else false flexible for force
    from_candid func goto if ignore import in label let loop module not null object or prim private public query
    return shared stable switch system throw thunk to_candid true try type var while with within
    """.split()  # noqa: SIM905
)


def with_backticks(printed: str) -> str:
    return re.sub(
        f"{QUOTED}|{BARE}", lambda name: f'`"{name[0]}"' if name[0] in _KEYWORDS else f"`{name[0]}", printed
    )
