"""Imported first, to explain an application's own `symbols` module, which would otherwise break every import."""

import sys
from importlib.util import find_spec
from pathlib import Path

_found = find_spec("symbols")
if _found and _found.origin and not Path(_found.origin).with_name("syntax.py").exists():
    _theirs = Path(_found.origin).parent if _found.submodule_search_locations else _found.origin
    _sentence = f"{_theirs} hides the package `symbols` that gamestate needs, so rename it"
    if sys.argv[:1] == ["-m"] and "gamestate" in sys.orig_argv:
        sys.exit(f"gamestate: {_sentence}")
    raise ImportError(_sentence, name="symbols")
