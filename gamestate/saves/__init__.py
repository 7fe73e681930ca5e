"""The msgpack and JSON forms of a world, and writing them safely. docs/formats.md is the specification."""
