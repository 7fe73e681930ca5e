"""Everything that the commands print goes through here, so that a save's text stays text."""

import codecs
import io
import json
import re
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from itertools import islice
from typing import Literal, TextIO

Style = Literal["title", "faint", "change", "warning"]
_PASSWORD = re.compile(r"(/[^/\s:@]*:)[^/\s]\S*(?=@)|([?&]password=)[^&\s]*")
_STYLES = {"title": "bold", "faint": "dim", "change": "cyan", "warning": "yellow"}

# Control characters but tab and newline, and those that reorder a line.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_ASCII = str.maketrans({"→": "->", "×": "x", "…": "...", "–": "-", "’": "'"})


def say(text: object = "", style: Style | None = None) -> None:
    r"""Print to standard output, with control characters spelled out as JSON spells them.

    >>> say("\x1b[31mred")
    \u001b[31mred
    """
    _write(sys.stdout, str(text), style)


def say_all(lines: Iterable[object], style: Style | None = None) -> None:
    """Print lines as they come, a batch at a time."""
    rest = iter(lines)
    while batch := list(islice(rest, 500)):
        say("\n".join(map(str, batch)), style)


def say_json(data: object) -> None:
    """Print data as JSON in ASCII, which means the same on any terminal."""
    say(json.dumps(data, indent=2))


def complain(text: object) -> None:
    """Print to standard error. An error may quote a URL that was given in the wrong place, so passwords go."""
    _write(sys.stderr, _PASSWORD.sub(r"\1\2…", str(text)), "warning")


def working(text: str) -> AbstractContextManager[object]:
    """Show a line on a terminal for as long as some slow work runs."""
    if not sys.stderr.isatty():
        return nullcontext()
    from rich.console import Console

    return Console(stderr=True).status(text)


def counted(number: int, noun: str) -> str:
    """A number with its noun.

    >>> counted(1, "place"), counted(1200, "place")
    ('1 place', '1,200 places')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def prepare_streams() -> None:
    """Make what a terminal cannot encode come out in ASCII, rather than as an error."""
    codecs.register_error("gamestate", _in_ascii)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="gamestate")


def _in_ascii(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    plain = error.object[error.start : error.end].translate(_ASCII)
    return plain.encode("ascii", "backslashreplace").decode(), error.end


def _write(stream: TextIO, text: str, style: Style | None) -> None:
    text = _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
    if style and stream.isatty():
        from rich.console import Console  # slow to import, and a pipe has no use for it

        Console(file=stream).out(text, style=_STYLES[style], highlight=False)
    else:
        print(text, file=stream, flush=True)
