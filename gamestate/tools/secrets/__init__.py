"""Tests whether a game keeps its secrets."""
