"""The `gamestate` command."""

from gamestate.cli.app import main

__all__ = ["main"]
