"""The draft, and what writes to it."""
