"""Times a game's rules."""
