"""The options that take one of a few words. The command, the keywords and the checks read these."""

from typing import Any, Literal, get_args

from fourfold.errors import InputError
from fourfold.wording import listed, quoted

Case = Literal["fold", "keep"]
ScoreType = Literal["probability", "logit", "margin", "confidence", "rank"]
MatrixRows = Literal["actual", "predicted"]
Normalize = Literal["row", "column", "all"]
Engine = Literal["memory", "batches", "duckdb", "spark"]


def check_choice(option: str, given: object, choices: Any) -> None:
    """None stands for leaving the option out."""
    if given is not None and given not in (words := get_args(choices)):
        raise InputError(f"{option} is {listed(words, joiner='or')}, not {quoted(given)}.")
