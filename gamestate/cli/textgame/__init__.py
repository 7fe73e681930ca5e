"""The text game behind `gamestate play`. It knows no particular game: its verbs are the rules' events."""
