"""The command `explain`."""

from typing import Annotated

from fourfold.cli.flags import flag, metric_names

_Word = Annotated[str, flag("Any of its names. Leave it out to list all.", completer=metric_names)]


def explain(*metric: _Word) -> None:
    from fourfold.report.terminal import show
    from fourfold.results.text.explaining import explanation, overview

    show(explanation(" ".join(metric)) if metric else overview())
