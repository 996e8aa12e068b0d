"""When columns are not named, say which look right and give a command to copy."""

import shlex

from fourfold.errors import listed, quoted
from fourfold.tables import Table, likely_columns


def offer(table: Table, truth: object, command: str) -> str:
    likely = likely_columns(table)
    kinds = {"truth": likely.truth, "scores": likely.scores, "predicted labels": likely.predicted}
    found = [
        f"Likely {kind}: {listed(list(map(quoted, names)), 5)}."
        for kind, names in kinds.items()
        if names
    ]
    chosen = truth if isinstance(truth, str) else next(iter(likely.truth), None)
    answers = [("--score", name) for name in likely.scores] + [
        ("--predicted", n) for n in likely.predicted
    ]
    answers = [answer for answer in answers if answer[1] != chosen]
    if command == "evaluate":
        answers = [("--score", likely.pattern)] if likely.pattern else answers[:1]
    if chosen is None or not answers:
        return " ".join(
            [*found, f"The columns are {listed(list(map(quoted, table.columns)), 20)}."]
        )
    source = str(table.paths[0]) if len(table.paths) == 1 else "DATA"
    words = [
        "fourfold",
        command,
        source,
        "--truth",
        chosen,
        *(w for pair in answers[:6] for w in pair),
    ]
    return f"{' '.join(found)} Try:\n  {shlex.join(words)}"
