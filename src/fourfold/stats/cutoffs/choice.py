"""Choose one model's cutoff by a rule, searching every distinct score."""

from dataclasses import dataclass

import numpy as np

from fourfold.caching import cached_property
from fourfold.stats.cutoffs.crossfit import cross_fitted
from fourfold.stats.cutoffs.rule import Rule, Search, cutoff_at
from fourfold.stats.scorecard import Outcome, Scorecard

# A cutoff is nearly as good while it loses at most a standard error, or this share of the gain.
_NEAR_SHARE = 0.01


@dataclass(frozen=True)
class Choice:
    search: Search
    unchosen: Scorecard

    @classmethod
    def of(cls, card: Scorecard, rule: Rule) -> "Choice":
        code = card.tallies.truth.positive
        assert code is not None
        sweep = card.tallies.sweep(code)
        return cls(Search(rule, sweep, code, card.settings, float(sweep.rows.sum())), card)

    @property
    def rule(self) -> Rule:
        return self.search.rule

    @property
    def position(self) -> int:
        return int(self.search.best)

    @property
    def meets_constraints(self) -> bool:
        return bool(self.search.shortfall.min() == 0)

    @property
    def is_defined(self) -> bool:
        return bool(np.isfinite(self.search.merit[self.position]))

    @property
    def rows_flagged(self) -> int:
        return round(float(self.search.sweep.rows[:, : self.position].sum()))

    @property
    def flags_all(self) -> bool:
        """Whether flagging every row is the choice, or as good as it."""
        merit = self.search.merit
        return self.position > 0 and bool(merit[-1] >= merit[self.position])

    @cached_property
    def card(self) -> Scorecard:
        return self._at(None)

    @cached_property
    def cross_fitted(self) -> Scorecard | None:
        """None for a pure capacity, which never looks at the truth and so cannot flatter."""
        if self.rule.goal is None:
            return None
        return self._at(cross_fitted(self.search))

    @cached_property
    def near_best(self) -> tuple[float, float] | None:
        """The unbroken range of cutoffs around the chosen one that are nearly as good."""
        goal, merit, best = self.rule.goal, self.search.merit, self.position
        if goal is None:
            return None
        gain = merit[best] - goal.sign * self.card.idle_value(goal)
        # Where doing nothing has no value, as for precision, the gain is NaN and never the larger.
        allowance = max(self.card.interval(goal).se, _NEAR_SHARE * gain)
        worse = np.flatnonzero(merit < merit[best] - allowance)
        split = worse.searchsorted(best)
        first = worse[split - 1] + 1 if split else 0
        last = worse[split] - 1 if split < len(worse) else len(merit) - 1
        return self._cutoff(int(last)), self._cutoff(int(first))

    def _at(self, outcome: Outcome | None) -> Scorecard:
        card = self.unchosen.at(self._cutoff(self.position), outcome)
        card.has_capacity = self.rule.capacity is not None
        return card

    def _cutoff(self, position: int) -> float:
        return cutoff_at(self.unchosen.tallies.scores_around(self.search.code, position), position)
