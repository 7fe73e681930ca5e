"""Crazy Eights on the web, for many tables at once. `python -m examples.server` serves it."""
