"""The commands, each of which is one function."""
