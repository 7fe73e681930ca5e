"""Words, maps and boards, for any interface."""
