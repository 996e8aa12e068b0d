"""The label columns of one evaluation, typed together and checked for what they cannot be."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fourfold.errors import InputError
from fourfold.finding import Finding
from fourfold.scan.classes import Classes
from fourfold.scan.coded import Coded
from fourfold.scan.spelling import Spelling, number_in, text_of
from fourfold.tables.spelling import MISSING_WORDS
from fourfold.tally.arrays import Array
from fourfold.wording import counted, listed, quoted

_MOST_FRACTIONAL_CLASSES = 20


@dataclass(frozen=True)
class Labels:
    """A coded column with the text of each value that occurs in it."""

    coded: Coded
    text_by_code: dict[int, str | None]

    @classmethod
    def of(cls, coded: Coded) -> "Labels":
        return cls(coded, {code: text_of(coded.values[code]) for code in coded.used})

    @property
    def name(self) -> str:
        return self.coded.name

    @property
    def texts(self) -> list[str]:
        return [text for text in self.text_by_code.values() if text is not None]

    def missing(self, spelling: Spelling) -> Array | None:
        """Which rows have no label; None where all have one."""
        gaps = [code for code, text in self.text_by_code.items() if spelling.key(text) is None]
        return np.isin(self.coded.codes, gaps) if gaps else None

    def class_codes(self, classes: Classes) -> Array:
        table = np.zeros(len(self.coded.values), np.min_scalar_type(len(classes) - 1))
        for code, text in self.text_by_code.items():
            table[code] = classes.code_of[classes.spelling.key(text)]
        return self.coded.recoded(table)


def check_labels(truth: Labels, predictions: Sequence[Labels], spelling: Spelling) -> None:
    rows = len(truth.coded.codes)
    known = {spelling.key(text) for text in truth.texts}
    fractions = sorted(key for key in known if isinstance(key, float))
    if fractions and len(known) > min(_MOST_FRACTIONAL_CLASSES, rows / 2):
        raise InputError(
            f"{quoted(truth.name)} holds measurements such as {fractions[0]:g}, not classes "
            f"({counted(len(known), 'different value')} in {counted(rows, 'row')}). "
            "--truth takes each row's real class; a score goes to --score."
        )
    if predictions and all(c.name in c.texts for c in (truth, *predictions)):
        raise InputError(
            f"The header comes again among the rows: {quoted(truth.name)} holds its own name, and "
            "so do the predictions. Remove those lines, or pass the files separately with a glob."
        )
    for column in predictions:
        keys = {spelling.key(text) for text in column.texts}
        strays = [number_in(text) for text in column.texts if spelling.key(text) not in known]
        if stray := next((number for number in strays if isinstance(number, float)), None):
            raise InputError(
                f"{quoted(column.name)} holds numbers such as {stray:g} that are no class of "
                f"{quoted(truth.name)}. If they are scores, pass the column to --score."
            )
        if len(known) == rows > 50 and 10 * len(keys & known) < len(known):
            raise looks_like_id(truth.name, rows)
        kinds_differ = _are_numbers(truth) != _are_numbers(column)
        if not keys & known and (kinds_differ or (min(len(keys), len(known)) > 1 and rows >= 10)):
            raise InputError(
                f"{quoted(truth.name)} and {quoted(column.name)} have no label in "
                "common: one holds "
                f"{_some(truth)}, the other {_some(column)}. Spell the classes alike in both."
            )


def looks_like_id(name: str, rows: int) -> InputError:
    return InputError(
        f"{quoted(name)} has another value in each of its {rows:,} rows, like an ID. "
        "Pass --truth the column that holds each row's real class."
    )


def label_findings(classes: Classes, rows: int) -> list[Finding]:
    findings = []
    if words := [quoted(name) for name in classes.names if name.casefold() in MISSING_WORDS]:
        findings.append(
            Finding(
                "label-looks-missing",
                "warning",
                f"{listed(words)} {'is counted as a class' if len(words) == 1 else 'are classes'}. "
                f"If it means that the label is missing, pass --missing {words[0]}.",
            )
        )
    if len(classes) > max(50, rows / 2):
        findings.append(
            Finding(
                "looks-like-id",
                "warning",
                f"There are {len(classes):,} classes in {counted(rows, 'row')}, so "
                f"{quoted(classes.column)} or a prediction looks like an ID column.",
            )
        )
    return findings


def _are_numbers(column: Labels) -> bool:
    return all(number_in(text) is not None for text in column.texts)


def _some(column: Labels) -> str:
    return listed([quoted(text) for text in sorted(set(column.texts))], most=4)
