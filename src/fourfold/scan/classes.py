"""The classes of an evaluation: their names, their order, and how to find one."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fourfold.caching import cached_property
from fourfold.errors import InputError
from fourfold.scan.spelling import Spelling, number_in, opposite, text_of
from fourfold.tally.rows import Truth
from fourfold.wording import counted, listed, quoted


@dataclass(frozen=True)
class Classes:
    names: tuple[str, ...]
    code_of: Mapping[Hashable, int]
    spelling: Spelling
    #: The truth's name and its rows, for messages.
    column: str = "truth"
    truth: Truth | None = None

    def __len__(self) -> int:
        return len(self.names)

    @property
    def are_merged(self) -> bool:
        """Whether these are one class and the rest."""
        return len(self.code_of) < len(self)

    def code(self, label: object) -> int | None:
        return self.code_of.get(self.spelling.key(text_of(label)))

    def find(self, label: object, option: str = "--positive") -> int:
        code = self.names.index(label) if label in self.names else self.code(label)
        if code is None:
            merged = " once the others are merged" if self.are_merged else ""
            raise InputError(
                f"Column {quoted(self.column)} has no label {quoted(label)}{merged}. "
                f"It holds {self.contents}; pass one to {option}."
            )
        return code

    @cached_property
    def contents(self) -> str:
        """'Good' (72 rows) and 'Poor' (41)"""
        if self.truth is None:
            return listed([quoted(name) for name in self.names])
        weights = self.truth.weights
        rows = np.bincount(self.truth.codes, weights.count if weights else None, len(self.names))
        pairs = [pair for pair in zip(self.names, rows, strict=True) if pair[1]]
        return listed(
            [
                f"{quoted(name)} ({f'{size:,.0f}' if place else counted(size, 'row')})"
                for place, (name, size) in enumerate(pairs)
            ]
        )

    @property
    def natural_positive(self) -> int | None:
        """1, true, yes or their like, where the two labels are such a pair."""
        is_pair = self.spelling.kind == "yes/no" or set(self.code_of) in ({0, 1}, {-1, 1})
        return self.code_of.get(1) if is_pair and len(self) == 2 else None

    def against_rest(self, code: int, truth: Truth) -> "Classes":
        """Two classes: all the others, then this one."""
        name = self.names[code]
        code_of = {key: 1 for key, own in self.code_of.items() if own == code}
        return replace(self, names=(f"not {name}", name), code_of=code_of, truth=truth)


def classes_of(
    columns: Sequence[Sequence[str]], spelling: Spelling, order: Sequence[str] | None, column: str
) -> Classes:
    """From the texts in each column. The first column that has a class gives its name."""
    name_of: dict[Hashable, str] = {}
    for texts in [*columns, order or ()]:
        for text in sorted(texts, key=lambda text: (len(text), text)):
            key = spelling.key(text)
            if key is not None and key not in name_of:
                is_plain_number = isinstance(key, int | float) and text[-1] in "0123456789."
                name_of[key] = str(key) if is_plain_number else text
    if spelling.kind == "yes/no" and len(name_of) == 1:
        ((key, name),) = name_of.items()
        name_of[int(not key)] = opposite(name)

    def place(key: Hashable) -> tuple[float, str, str]:
        number = key if isinstance(key, int | float) else number_in(name_of[key])
        return (float("inf") if number is None else number, name_of[key].casefold(), name_of[key])

    keys = sorted(name_of, key=place) if order is None else [spelling.key(text) for text in order]
    code_of = {key: code for code, key in enumerate(keys)}
    if None in code_of or len(code_of) < len(keys):
        raise InputError(
            "--classes names a class twice, or one that means missing: "
            f"{listed(list(order or ()))}."
        )
    if unlisted := [quoted(name) for key, name in name_of.items() if key not in code_of]:
        raise InputError(
            f"The data holds {listed(unlisted)}, which --classes does not list. "
            "List every class, or name with --missing the labels that mean missing."
        )
    return Classes(tuple(name_of[key] for key in keys), code_of, spelling, column)
