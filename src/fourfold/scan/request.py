"""What the user pointed at. Wherever a column goes, its name or its values may stand."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from fourfold.tables import Table


@dataclass(frozen=True)
class Answers:
    """One model's predicted labels, scores or both."""

    name: str
    predicted: Any = None
    score: Any = None
    #: The class of each column of a two-dimensional score.
    classes: Sequence[Any] | None = None
    score_type: str | None = None
    #: A fitted model gives no chance to a class it never saw; for columns, that is a mistake.
    may_lack_classes: bool = False
    #: The cutoff that came with a fitted model, and the class that it flags.
    cutoff: float | None = None
    positive: str | None = None


@dataclass(frozen=True)
class Request:
    table: Table | None
    truth: Any
    models: Sequence[Answers]
    positive: Any = None
    classes: Sequence[Any] | None = None
    weight: Any = None
    count: Any = None
    cost: Any = None
    prevalence: float | None = None
    case: str | None = None
    missing: Sequence[str] = ()
    by: Sequence[Any] = ()
    #: A typed matrix has predicted classes as its rows.
    is_transposed: bool = False
    #: A cutoff is given or is to be chosen, which needs one class against the rest.
    needs_cutoff: bool = False
    #: Some of the answers were predicted from the table, and so follow its rows.
    is_fitted: bool = False
    #: The labels of a truth file's rows that the table lacks, each with its number of rows.
    unpredicted: Sequence[tuple[Any, int]] = ()
