"""The msgpack and JSON forms of a world, and writing them safely. docs/save-format.md is the specification."""
