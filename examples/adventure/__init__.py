"""A text adventure. `game` has its world and its rules, and `python -m examples.adventure` plays it."""
