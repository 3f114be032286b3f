"""Progress on standard error, for work that turns out to be long."""

import sys
import time
from collections.abc import Callable

Report = Callable[[str], None]

_QUIET_SECONDS = 3.0
_INTERVAL = 2.0


class Progress:
    """Call it with the current step as often as you like; it prints every few seconds."""

    def __init__(self, enabled: bool) -> None:
        self._due = time.monotonic() + _QUIET_SECONDS if enabled else float("inf")

    def __call__(self, step: str) -> None:
        if (now := time.monotonic()) >= self._due:
            self._due = now + _INTERVAL
            print(f"affspace: {step}", file=sys.stderr, flush=True)
