"""Bringing old saves forward."""
