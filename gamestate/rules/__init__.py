"""Choosing a rule for an event, and running a step."""
