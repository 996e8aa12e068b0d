"""How a metric varies over the groups of `--by`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fourfold.caching import cached_property
from fourfold.results.estimate import finite
from fourfold.results.segments import Segment
from fourfold.stats.asks import Ask
from fourfold.stats.weakness.skill import bar


@dataclass(frozen=True)
class Spread:
    """Groups without a value stay out."""

    ask: Ask
    groups: Sequence[Segment]

    @cached_property
    def values(self) -> dict[int, float]:
        every = (group.evaluation.card.value(self.ask) for group in self.groups)
        return {place: value for place, value in enumerate(every) if not math.isnan(value)}

    @property
    def mean(self) -> float:
        return math.fsum(self.values.values()) / len(self.values) if self.values else math.nan

    @property
    def sd(self) -> float:
        return (
            float(np.std(list(self.values.values()), ddof=1)) if len(self.values) > 1 else math.nan
        )

    @cached_property
    def worst_first(self) -> list[Segment]:
        # Rounded, so that equal groups stay in their order.
        merit = {at: self.ask.sign * float(f"{value:.12g}") for at, value in self.values.items()}
        return [self.groups[place] for place in sorted(merit, key=merit.__getitem__)]

    @property
    def gap(self) -> float:
        return max(self.values.values()) - min(self.values.values()) if self.values else math.nan

    @property
    def gap_is_real(self) -> bool:
        """Whether the largest of all gaps is more than the groups' own noise explains."""
        if len(self.values) < 2 or self.gap <= 1e-12:
            return False
        ends = self.worst_first[0], self.worst_first[-1]
        low, high = sorted((end.evaluation.figures.estimate(self.ask) for end in ends), key=float)
        settings = self.groups[0].whole.card.settings
        noise = math.hypot(low.high - low.value, high.value - high.low) / settings.z
        return self.gap > noise * bar(math.comb(len(self.values), 2), settings.alpha / 2)

    def to_dict(self) -> dict[str, Any]:
        return {
            "mean": finite(self.mean),
            "sd": finite(self.sd),
            "gap": finite(self.gap),
            "gap_is_real": self.gap_is_real,
            "worst": self.worst_first[0].where if self.values else None,
            "best": self.worst_first[-1].where if self.values else None,
        }
