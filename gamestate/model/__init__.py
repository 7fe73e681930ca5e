"""Data only: values, records, events, commands, changes and errors."""
