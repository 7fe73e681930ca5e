"""One game, written for each store as its own users would write it."""
