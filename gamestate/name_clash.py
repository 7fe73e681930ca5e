"""Imported first, to explain an application's own `symbols` module, which would otherwise break every import."""

import sys

import symbols

if "parse_sym" not in vars(symbols) or "symbols.syntax" not in sys.modules:
    _theirs = next(iter(vars(symbols).get("__path__", ())), symbols.__file__)
    _sentence = f"{_theirs} hides the package `symbols` that gamestate needs, so rename it"
    if sys.argv[:1] == ["-m"] and "gamestate" in sys.orig_argv:
        sys.exit(f"gamestate: {_sentence}")
    raise ImportError(_sentence, name="symbols")
