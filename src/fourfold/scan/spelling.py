"""Decide, once for all columns, which labels are the same class and which mean missing."""

import re
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass
from typing import Literal
from unicodedata import normalize

import numpy as np

from fourfold.choices import Case, check_choice
from fourfold.errors import InputError
from fourfold.tables.spelling import MISSING_WORDS, NO_VALUE
from fourfold.wording import quoted

#: Words for (no, yes). Every column must keep to one of these for the labels to be such a pair.
YES_NO = (
    (("0", "false", "no", "n"), ("1", "true", "yes", "y")),
    (("0", "false", "f"), ("1", "true", "t")),
    (("negative", "neg"), ("positive", "pos")),
    (("nein", "falsch"), ("ja", "wahr")),
    (("non", "faux"), ("oui", "vrai")),
    (("no", "falso"), ("sí", "verdadero")),
)
IS_YES = {word: side for pair in YES_NO for side, words in enumerate(pair) for word in words}
_CASELESS = frozenset(word for word in IS_YES if len(word) > 1)
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*|,00?)?|\.\d+)([eE][+-]\d+)?", re.ASCII)
_LEADING_ZERO = re.compile(r"[+-]?0\d")


def text_of(label: object) -> str | None:
    """A label as text, or None where it is empty or NaN."""
    if isinstance(label, bytes):
        label = label.decode(errors="replace")
    if isinstance(label, str):
        text = normalize("NFC", label).replace("\xa0", " ").strip()
        return None if text in ("", "NaN", "nan") else text
    if hasattr(label, "detach"):
        label = label.item()  # type: ignore[attr-defined]
    if isinstance(label, float | np.floating) and label.is_integer():
        return str(int(label))
    text = str(label)
    return None if text in NO_VALUE else text


def number_in(text: str) -> int | float | None:
    """None for real text, and for codes with a leading zero."""
    if text.casefold() in ("true", "false"):
        return IS_YES[text.casefold()]
    if not _NUMBER.fullmatch(text) or _LEADING_ZERO.match(text) or len(text) > 400:
        return None
    whole = re.sub(r"[.,]0*$", "", text)
    if whole.lstrip("+-").isdigit():
        return int(whole)
    number = float(text.replace(",", "."))
    return int(number) if number.is_integer() else number


def _word(text: str) -> str:
    number = number_in(text)
    return text.casefold() if number is None else str(number)


@dataclass(frozen=True)
class Spelling:
    kind: Literal["yes/no", "number", "text"]
    folds_case: bool
    missing: frozenset[str]
    missing_words_count: bool

    def key(self, text: str | None) -> Hashable:
        """Equal for labels of one class; None for a missing one."""
        if text is None or text.casefold() in self.missing:
            return None
        if self.missing_words_count and text.casefold() in MISSING_WORDS:
            return None
        if self.kind == "text":
            folded = text.casefold()
            return folded if self.folds_case or folded in _CASELESS else text
        if self.missing and _word(text) in map(_word, self.missing):  # -1.0 is -1
            return None
        number = IS_YES.get(_word(text)) if self.kind == "yes/no" else number_in(text)
        return text if number is None else number


def spelling_of(
    columns: Mapping[str, Collection[str]], case: str | None, missing: Collection[str]
) -> Spelling:
    """From the texts that occur in each column."""
    check_choice("--case", case, Case)
    declared = frozenset(text.casefold() for text in map(text_of, missing) if text)
    gaps = {*map(_word, declared), *MISSING_WORDS}
    real = [{text for text in texts if _word(text) not in gaps} for texts in columns.values()]
    every = set[str]().union(*real)
    if len(every) < 40 and _are_yes_no([{_word(text) for text in texts} for texts in real]):
        return Spelling("yes/no", True, declared, True)
    if all(number_in(text) is not None for text in every):
        return Spelling("number", True, declared, True)

    no_real_text = all(_NUMBER.fullmatch(text) or text.casefold() in _CASELESS for text in every)
    spelling = Spelling("text", case != "keep", declared, no_real_text)
    if case is None:
        for name, texts in columns.items():
            _refuse_two_cases(name, sorted(texts), spelling)
    return spelling


def _are_yes_no(columns: list[set[str]]) -> bool:
    words = set[str]().union(*columns)
    # A lone F is more likely female than false.
    if not words or (len(words) == 1 and words <= {"y", "n", "t", "f"}):
        return False
    return all(any(column <= {*no, *yes} for no, yes in YES_NO) for column in columns)


def _refuse_two_cases(name: str, texts: list[str], spelling: Spelling) -> None:
    first_seen: dict[Hashable, str] = {}
    for text in texts:
        key = spelling.key(text)
        if key is not None and key not in _CASELESS and first_seen.setdefault(key, text) != text:
            raise InputError(
                f"{quoted(name)} holds both {quoted(first_seen[key])} and {quoted(text)}. "
                "Pass --case fold if they are one class, or --case keep if they are two."
            )


def opposite(text: str) -> str:
    """'No' for 'Yes', in the same style."""
    word = text.casefold() if text.casefold() in IS_YES else _word(text)
    sides = next(pair for pair in YES_NO if word in pair[0] + pair[1])
    own = IS_YES[word]
    other = sides[1 - own][sides[own].index(word)]
    return other.upper() if text.isupper() else other.title() if text.istitle() else other
