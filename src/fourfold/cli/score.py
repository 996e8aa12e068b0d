"""The command `score`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from fourfold.cli.flags import Data, FileFlags, FileName, TrustPickle, flag, group, keywords
from fourfold.cli.outputs import tell
from fourfold.errors import InputError
from fourfold.wording import counted, exact, quoted

if TYPE_CHECKING:
    from fourfold.models.scoring import Scoring


@group("Which rows, in which order", 1)
@dataclass(kw_only=True)
class RowChoice:
    cutoff: Annotated[
        str | None, flag("Flag scores above this, instead of the model's own cutoff.", "X")
    ] = None
    top: Annotated[str | None, flag("Keep this many of the highest scores: 300, 10%.", "N")] = None
    only_flagged: Annotated[bool, flag("Keep only the flagged rows.")] = False
    rank: Annotated[bool, flag("Put the highest scores first, with their Rank.")] = False
    positive: Annotated[str | None, flag("The class to flag.", "LABEL")] = None


def score(
    data: Data,
    /,
    *,
    model: Annotated[
        FileName | None, flag("A fitted model, such as run/best.skops.", "FILE")
    ] = None,
    score: Annotated[str | None, flag("Or the column that has the scores.", "COL")] = None,
    out: Annotated[
        FileName | None,
        flag(
            "A .csv, .tsv, .xlsx, .parquet, .arrow or .jsonl file, or - for standard output.",
            "FILE",
        ),
    ] = None,
    trust_pickle: TrustPickle = False,
    choice: RowChoice | None = None,
    reading: FileFlags | None = None,
) -> None:
    from fourfold.models.scoring import Scoring

    if out is None:
        raise InputError("Give --out, the file for the scored rows, or - for standard output.")
    options = keywords(choice, reading)
    scoring = Scoring(data, model=model, score=score, trust_pickle=trust_pickle, **options)
    written = scoring.write(out)
    notices = (f"{finding.level.title()}: {finding.message}" for finding in scoring.findings)
    target = "standard output" if out == "-" else out
    tell(*notices, f"{outcome(scoring)} Wrote {counted(written, 'row')} to {target}.")
    if "top" in options and "rank" not in options:
        tell("They are in the table's order. To put the highest score first, add --rank.")


def outcome(scoring: Scoring) -> str:

    text = f"Scored {counted(scoring.rows, 'row')}"
    if scoring.positive is None:
        return f"{text}."
    above = "" if scoring.cutoff is None else f" (score above {exact(scoring.cutoff)})"
    return f"{text}: {scoring.flagged:,} flagged as {quoted(scoring.positive)}{above}."
