"""`train` and `score` have keywords of their own, and share some of those of `evaluate`."""

from collections.abc import Callable, Collection, Mapping
from inspect import signature
from typing import Any

from fourfold.errors import InputError
from fourfold.options import Given, Options
from fourfold.wording import quoted, suggestion


def given_to(
    command: Callable[..., Any], options: Mapping[str, Any], shared: Collection[str]
) -> Given:
    """`options` are those that the command's signature does not name."""
    for name, value in options.items():
        if name not in Options.__annotations__:
            known = [*signature(command).parameters, *shared]
            raise InputError(f"There is no option {quoted(name)}.{suggestion(name, known)}")
        if name not in shared and value is not None:
            raise InputError(f"There is no option {name} here: it is for evaluate and compare.")
    return Given(options)
