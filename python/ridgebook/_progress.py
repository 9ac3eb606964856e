"""One line of progress, which a terminal and a notebook both draw over."""

import sys
import time

_FIRST_SECONDS = 1.0
_BETWEEN_SECONDS = 0.5


class Progress:
    """Shows nothing for short work, and clears its line at the end."""

    def __init__(self, label: str, is_shown: bool) -> None:
        self._label = label
        self._next = time.monotonic() + _FIRST_SECONDS if is_shown else float("inf")
        self._width = 0

    def __call__(self, task: str, done: int, total: int) -> None:
        if total and time.monotonic() >= self._next:
            self._next = time.monotonic() + _BETWEEN_SECONDS
            self._draw(f"{self._label}: {task}, {done / total:.0%}")

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if self._width:
            self._draw("", end="\r")

    def _draw(self, line: str, end: str = "") -> None:
        self._width = max(self._width, len(line))
        print(f"\r{line:{self._width}}", end=end, file=sys.stderr, flush=True)
