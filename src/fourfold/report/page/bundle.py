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
    cached = _cache_file()
    with suppress(OSError, UnicodeDecodeError):
        checksum, _, script = cached.read_bytes().decode().partition("\n") if cached else ("",) * 3
        if checksum == _checksum(script):
            return script

    import vl_convert

    script = vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")
    # A cache that cannot be written costs time, and nothing else.
    if cached:
        with suppress(InputError), whole_file(cached) as draft:
            draft.write_bytes(f"{_checksum(script)}\n{script}".encode())
    return script


def _checksum(script: str) -> str:
    return f"// {zlib.crc32(script.encode()):08x}"


def _cache_file() -> Path | None:
    name = f"vega-{version('vl-convert-python')}.js"
    if own := os.environ.get("FOURFOLD_CACHE"):
        return Path(own, name)
    if shared := os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME"):
        return Path(shared, "fourfold", name)
    try:
        return (
            Path.home()
            / ("Library/Caches" if sys.platform == "darwin" else ".cache")
            / "fourfold"
            / name
        )
    except RuntimeError:
        return None
