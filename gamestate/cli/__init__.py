"""The `gamestate` command. Each of its commands is one function, in the file of that name."""

from gamestate.cli.app import main

__all__ = ["main"]
