"""The dress-up game in a static page. `python -m examples.browser` builds it, and `game` runs inside it."""
