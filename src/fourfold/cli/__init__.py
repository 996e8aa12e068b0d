"""Flags in; text, files and exit codes out. Heavy imports wait until a command runs."""

import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NoReturn

from fourfold.cli import streams
from fourfold.errors import InputError
from fourfold.wording import harmless

GATE_FAILED, BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141


def run(arguments: Sequence[str]) -> int:
    """Run one command and return its exit status."""
    from cyclopts import CycloptsError

    from fourfold.cli.app import app

    try:
        status: int = app(arguments, exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except CycloptsError as error:
        command = "".join(f"{name} " for name in error.command_chain or ())
        return _fail(f"{error} See `fourfold {command}--help`.", BAD_INPUT)
    except InputError as error:
        return _fail(str(error), BAD_INPUT)
    except MemoryError:
        return _fail("There is not enough memory for this input.", BAD_INPUT)
    except KeyboardInterrupt:
        return _fail("Interrupted. No file was left half written.", INTERRUPTED)
    except BrokenPipeError:
        return PIPE_CLOSED
    except OSError as error:
        return _fail(f"Cannot finish: {error}.", BAD_INPUT)
    except SystemExit as stop:
        # Rich and Cyclopts leave with 1, which here would mean that a gate failed.
        is_closed = isinstance(stop.__context__, BrokenPipeError)
        return PIPE_CLOSED if is_closed else BAD_INPUT if stop.code else 0
    return status


def _fail(message: str, status: int) -> int:

    # The only line break that a message has of its own comes before a command to copy.
    with suppress(OSError):
        print("Error:", "Try:\n".join(map(harmless, message.split("Try:\n"))), file=sys.stderr)
    return status


def main() -> NoReturn:
    arguments = sys.argv[1:]
    streams.prepare()
    # Spark's own process shows its progress there.
    if "--engine=spark" not in arguments and ("--engine", "spark") not in pairwise(arguments):
        streams.mute_native_code()
    # Imports make many objects and no garbage, and on the way out none is worth looking for.
    gc.set_threshold(300_000)
    # OpenBLAS's threads would spin for a tenth of a second, on the cores that read the file.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    status = run(arguments)
    gc.freeze()
    streams.finish()
    sys.exit(status)
