"""Leave to scikit-learn what is rare or invalid, so that its warnings and errors are its own."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar, cast

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class NotOurs(Exception):
    """The call has something that only scikit-learn answers, or refuses, in just its way."""


def need(condition: object) -> None:
    if not condition:
        raise NotOurs


def theirs(name: str) -> Callable[..., Any]:
    import sklearn.metrics

    return cast(Callable[..., Any], getattr(sklearn.metrics, name))


def or_theirs(ours: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Calls scikit-learn's function of the same name where ours raises NotOurs."""

    @wraps(ours)
    def answer(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        try:
            return ours(*args, **kwargs)
        except NotOurs:
            pass
        return cast(Result, theirs(ours.__name__)(*args, **kwargs))

    return answer
