"""A roguelike. `game` has its world and its rules, and `python -m examples.roguelike` plays it in a window."""
