"""Records, steps, boards and maps as lines of text."""
