"""The table: its rows, columns and schema."""
