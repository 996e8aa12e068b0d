"""Standard output and error, which may be closed, full or short of characters."""

import faulthandler
import os
import sys


def prepare() -> None:
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_WRONLY), "w", errors="ignore"))
        elif hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")


def mute_native_code() -> None:
    """On a damaged file Polars prints a Rust panic, before it raises the error that we report."""
    native, own = sys.stderr.fileno(), os.dup(sys.stderr.fileno())
    sys.stderr = os.fdopen(own, "w", 1, sys.stderr.encoding, sys.stderr.errors)
    _discard(native)
    faulthandler.enable()  # so that a crash still says something


def finish() -> None:
    """Python flushes once more on its way out, and a failure there would set the exit status."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            _discard(stream.fileno())


def _discard(descriptor: int) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
