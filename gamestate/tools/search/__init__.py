"""Solve, compare and survey, and the search that they share."""
