"""The chart library as one offline script. Building it takes seconds, so it is cached."""

import os
import sys
import zlib
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from fourfold.errors import InputError
from fourfold.tables.targets import whole_file


def chart_library() -> str:
    cached = _cache_folder() / f"vega-{version('vl-convert-python')}.js"
    # A cache that cannot be read or written costs time, and nothing else.
    with suppress(OSError, UnicodeDecodeError, RuntimeError):
        checksum, _, script = cached.expanduser().read_bytes().decode().partition("\n")
        if checksum == _checksum(script):
            return script

    import vl_convert

    script = vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")
    with suppress(InputError), whole_file(cached) as draft:
        draft.write_bytes(f"{_checksum(script)}\n{script}".encode())
    return script


def _checksum(script: str) -> str:
    return f"// {zlib.crc32(script.encode()):08x}"


def _cache_folder() -> Path:
    if own := os.environ.get("FOURFOLD_CACHE"):
        return Path(own)
    given = os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME")
    usual = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    return Path(given or usual, "fourfold")
