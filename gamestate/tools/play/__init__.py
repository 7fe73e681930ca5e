"""What the text game and the inspector share: saving, undo, and what a player may be shown."""
