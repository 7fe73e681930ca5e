"""The rules, one file a room. The five that the old game lets players edit each have a state and a view."""
