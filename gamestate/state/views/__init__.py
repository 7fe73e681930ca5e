"""A world as one player may see it."""
