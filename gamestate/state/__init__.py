"""The world's storage and its one write path. docs/architecture.md draws the layers."""
