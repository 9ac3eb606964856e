"""The `ridgebook` command, in a process that behaves as the plain binary's does."""

# `signal` wraps this module in enumerations, which are slow to import.
import _signal  # type: ignore[import-not-found]
import os
import sys

from . import _native


def main() -> None:
    # Python's handler would only note Ctrl-C, for when the command is over.
    if _signal.getsignal(_signal.SIGINT) is _signal.default_int_handler:
        _signal.signal(_signal.SIGINT, _signal.SIG_DFL)
    # If a standard stream is closed, the next file to be opened would take its place.
    while os.open(os.devnull, os.O_RDWR) <= 2:
        pass
    sys.exit(_native.main(["ridgebook", *sys.argv[1:]], _native.__file__))


if __name__ == "__main__":
    main()
