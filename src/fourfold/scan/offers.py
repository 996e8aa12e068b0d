"""When columns are not named, say which look right and give a command to copy."""

import shlex

from fourfold.tables import ReadOptions, Table, likely_columns
from fourfold.wording import listed, quoted


def offer(table: Table, truth: object, command: str, reading: ReadOptions) -> str:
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
    flags = [("--truth", chosen), *answers[:6], *(("--missing", word) for word in reading.missing)]
    flags += [(f"--{name}", text) for name, text in vars(reading).items() if isinstance(text, str)]
    words = ["fourfold", command, source, *(word for pair in flags for word in pair)]
    return f"{' '.join(found)} Try:\n  {shlex.join(words)}"
