"""A page in the browser that shows a world, plays it and scrubs through its history. It needs Flask."""
