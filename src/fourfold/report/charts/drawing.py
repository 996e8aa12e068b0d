"""A chart's words and its spec, whose data sets are named and filled in later."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from fourfold.report.charts.style import Spec
from fourfold.wording import harmless, shortened

#: An axis or a legend is keyed on numbers and looks its labels up, so that users' text is only
#: ever data, and two names that are alike once shortened stay apart.
LABEL = "names[datum.value]"


@dataclass(frozen=True)
class Drawing:
    title: str
    note: str
    spec: Spec

    def holding(self, **datasets: Sequence[dict[str, Any]]) -> "Drawing":
        return replace(self, spec=self.spec | {"datasets": datasets})


def drawing(
    title: str, note: str, layers: list[Spec], names: Sequence[str] = (), **more: Any
) -> Drawing:
    labels = [shortened(harmless(name), 28) for name in names]
    spec = {
        "description": f"{title}. {note}",
        "height": 230,
        "params": [{"name": "names", "value": labels}],
        "layer": layers,
    }
    return Drawing(title, note, spec | more)
