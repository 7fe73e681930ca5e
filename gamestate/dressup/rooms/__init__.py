"""The rules, one file a room. Each has a state, and a view that makes it."""
