"""Loads a game, reloads it and stops its endless loops."""
