"""Reads of a table: by template, place, value and reference."""
