"""A small tactics game, in pygame-ce."""
