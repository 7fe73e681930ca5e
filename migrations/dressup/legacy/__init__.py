"""The old format on its own terms: reading it, checking it, and what the old game does to it."""
