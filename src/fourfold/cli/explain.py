"""The command `explain`."""

from typing import Annotated

from fourfold.cli.flags import flag


def explain(*metric: Annotated[str, flag("Any of its names. Leave it out to list all.")]) -> None:
    from fourfold.report.terminal import show
    from fourfold.results.text.explaining import explanation, overview

    show(explanation(" ".join(metric)) if metric else overview())
