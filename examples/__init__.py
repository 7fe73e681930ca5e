"""Small games, written against the public API alone."""
