"""The split of one table: by chance, by group, by time or as given, and safe from copies."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from fourfold.errors import InputError
from fourfold.finding import Finding
from fourfold.models.features import is_plain
from fourfold.tables import Table
from fourfold.tally.arrays import Array
from fourfold.training.copies import Repeats
from fourfold.training.examples import Examples
from fourfold.training.splitting import Split, Splitter, joined_units
from fourfold.wording import counted, quoted

# Fewer copies than this share change no figure enough for a warning.
_MANY_COPIES = 0.05


@dataclass(frozen=True)
class Holdout:
    split: Split
    #: How the test rows were picked, as the end of a sentence.
    how: str
    #: Equal for a row and its copies.
    originals: Array
    findings: list[Finding]

    def copies_among(self, rows: Array) -> Array:
        """For each of these rows, how many of them are the same."""
        copies: Array = np.bincount(self.originals[rows])[self.originals[rows]]
        return copies


def hold_out(
    examples: Examples, repeats: Repeats, splitter: Splitter, group: str | None, time: str | None
) -> Holdout:
    given = examples.test_source
    is_by_chance = given is None and time is None
    # Look-alikes are kept together only where that costs no rows and links no groups.
    pattern = repeats.pattern if repeats.copies or (is_by_chance and group is None) else None
    ungrouped = np.arange(len(examples)) if pattern is None else pattern
    units = ungrouped if group is None else joined_units(ungrouped, _groups(examples, group))
    times = None if time is None else _times(examples, time)
    try:
        split = splitter.split(examples.codes, units, times, examples.is_given_test)
    except InputError:
        if group is None or is_by_chance:
            raise
        # This fails too, and rightly, unless the groups are to blame.
        splitter.split(examples.codes, ungrouped, times, examples.is_given_test)
        raise _groups_straddle(group, time, given) from None

    how = f"from {given.name}" if given else f"the latest by {quoted(time)}"
    how = f"drawn with seed {splitter.seed}" if is_by_chance else how
    how += "" if group is None else f", each {quoted(group)} on one side"
    findings, originals = [], np.arange(len(examples))
    if repeats.copies and pattern is not None:
        originals = pattern
        findings.append(_copies_finding(repeats.copies, len(examples), pattern[split.test]))
    if split.withheld:
        shared = "a copy" if group is None else f"the same {quoted(group)} or a copy"
        message = (
            f"{counted(split.withheld, 'row')} stayed out of training, because the test rows "
            f"have {shared}."
        )
        findings.append(Finding("training-rows-withheld", "note", message))
    if times is not None and given and times[split.test].min() < times[split.train].max():
        raise InputError(
            f"Some rows of {given.name} are earlier by {quoted(time)} than the last training row. "
            "Test on later rows only, or leave out --time."
        )
    return Holdout(split, how, originals, findings)


def _groups_straddle(group: str, time: str | None, given: Table | None) -> InputError:
    where, option = (
        (f"in {given.name}", "--test") if given else (f"later by {quoted(time)}", "--time")
    )
    return InputError(
        f"Too few rows are left to train on: most values of {quoted(group)} come again {where}, "
        "and --group trains on no row whose group is tested. To predict later rows of known "
        f"groups, leave out --group; to predict new groups, leave out {option}."
    )


def _copies_finding(copies: int, rows: int, tested: Array) -> Finding:
    message = (
        f"{copies:,} of {rows:,} rows {'are copies' if copies > 1 else 'is a copy'}, with another "
        "row's features and class. A model that has seen a test row's copy only has to remember "
        "it, so copies stay on one side of the split."
    )
    distinct = len(np.unique(tested))
    if distinct < (1 - _MANY_COPIES) * len(tested):
        message += f" Intervals allow for there being only {distinct:,} different test rows."
    return Finding(
        "duplicate-rows", "warning" if copies >= _MANY_COPIES * rows else "note", message
    )


def _groups(examples: Examples, name: str) -> Array:
    """A row without a group is a group of its own."""
    typed = examples.typed(name)
    if not is_plain(typed):
        raise InputError(f"--group {quoted(name)} holds no plain values. Pass a column of IDs.")
    ranks = (typed.fill_nan(None) if typed.dtype.is_float() else typed).rank("dense").to_numpy()
    groups: Array = np.where(np.isnan(ranks), len(ranks) + 1 + np.arange(len(ranks)), ranks)
    if len(np.unique(groups)) < 3:
        raise InputError(
            f"--group {quoted(name)} has under three different values, and training, "
            "cross-validation and test each need their own. Pass a finer column."
        )
    return groups.astype(np.int64)


def _times(examples: Examples, name: str) -> Array:
    column = examples.typed(name)
    if column.dtype == pl.String and column.str.contains(r"^\d{4}-(\d\d|Q\d|W\d\d)$").all():
        column = column.rank("dense")  # months, quarters and weeks sort as they are written
    if not (column.dtype.is_temporal() or column.dtype.is_numeric()):
        example = next(iter(column.drop_nulls().head(1)), "")
        raise InputError(
            f"--time {quoted(name)} holds {quoted(example)}, which cannot be put in order. "
            "Pass numbers, or write the dates as 2024-12-31."
        )
    times = column.to_physical().to_numpy()
    if gaps := int(np.isnan(times).sum()):
        raise InputError(
            f"--time {quoted(name)} is empty in {counted(gaps, 'row')}, which then cannot be "
            "placed before or after the split. Fill those in, or remove the rows."
        )
    return times
