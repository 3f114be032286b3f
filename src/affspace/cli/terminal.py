"""Write to a terminal: colour, notes, and users' text with its control characters disarmed."""

import json
import os
import re
import sys
from typing import Any

_COLOURS = {"positive": "34", "negative": "31", "neutral": "2"}
# Controls, and the marks that reorder the text around them.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Put `text` on one line, and spell out what a terminal would obey instead of showing."""
    return _CONTROLS.sub(
        lambda match: " " if match[0] in "\t\r\n" else ascii(match[0])[1:-1],
        text,
    )


def paint(text: str, label: str) -> str:
    """Colour `text` by a polarity label, if standard output is a terminal that wants colour."""
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" or not sys.stdout.isatty():
        return text
    return f"\x1b[{_COLOURS[label]}m{text}\x1b[0m"


def note(message: str) -> None:
    """Tell the user something on standard error, away from the results."""
    print(f"affspace: {printable(message)}", file=sys.stderr)


def print_json(value: Any) -> None:
    """Print one line of JSON, in ASCII so that any terminal and any locale can take it."""
    print(json.dumps(value))
