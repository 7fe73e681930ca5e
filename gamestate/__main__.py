"""`python -m gamestate` is the `gamestate` command."""

import sys

from gamestate.cli import main

if __name__ == "__main__":
    sys.exit(main())
