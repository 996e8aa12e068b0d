"""What a column's name says about it."""

import re

_CODE_WORDS = ("id", "code", "zip", "postcode", "group", "fold", "key", "no", "nr")


def words_of(name: str) -> list[str]:
    """'PassengerId' and 'passenger_id' both give passenger and id."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", name).lower())


def is_named_code(name: str) -> bool:
    """Whether whole numbers in such a column stand for things, and measure nothing."""
    words = words_of(name)
    return bool(words) and words[-1] in _CODE_WORDS
