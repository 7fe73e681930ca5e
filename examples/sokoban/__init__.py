"""Sokoban. `game` has its levels and its rule, and `python -m examples.sokoban` plays it in a window."""
