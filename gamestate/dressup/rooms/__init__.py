"""The five rules, one file a room: its state, the view that projects it, and the rule."""
