"""Flags in; text, files and exit codes out. Heavy imports wait until a command runs."""

import gc
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from fourfold.errors import InputError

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
        # Python flushes once more on its way out, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    return status


def _fail(message: str, status: int) -> int:
    from fourfold.report.wording import harmless

    # The only line break that a message has of its own comes before a command to copy.
    print("Error:", "Try:\n".join(map(harmless, message.split("Try:\n"))), file=sys.stderr)
    return status


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    # Imports make many objects and no garbage, and on the way out none is worth looking for.
    gc.set_threshold(20_000)
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
