"""Noughts and crosses on the web, for many pairs of players. `python -m examples.server` serves it."""
