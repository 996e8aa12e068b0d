"""A figure with its interval."""

import math
from collections.abc import Callable
from typing import Any

from fourfold.caching import cached_property
from fourfold.stats.intervals import Interval


class Estimate:
    """The interval is worked out when it is first read. Undefined is NaN, with a `reason`."""

    def __init__(self, value: float, interval: Callable[[], Interval], reason: str | None) -> None:
        self.value = value
        self.reason = reason
        self._find_interval = interval

    @cached_property
    def _interval(self) -> Interval:
        return self._find_interval()

    @property
    def low(self) -> float:
        return float(self._interval.low)

    @property
    def high(self) -> float:
        return float(self._interval.high)

    @property
    def se(self) -> float:
        return float(self._interval.se)

    @property
    def method(self) -> str:
        return self._interval.method

    def to_dict(self) -> dict[str, Any]:
        return as_json(self.value, self.low, self.high, self.se, self.method, self.reason)

    def __float__(self) -> float:
        return self.value

    def __format__(self, spec: str) -> str:
        return format(self.value, spec) if spec else repr(self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Estimate) and self.to_dict() == other.to_dict()

    def __hash__(self) -> int:
        return hash(finite(self.value))

    def __repr__(self) -> str:
        if math.isnan(self.value):
            return f"undefined ({self.reason})"
        return f"{self.value:.4g} [{self.low:.4g}, {self.high:.4g}]"

    def __getstate__(self) -> dict[str, Any]:
        return {"value": self.value, "reason": self.reason, "_interval": self._interval}


def finite(value: float | None) -> float | None:
    """Strict JSON has neither NaN nor infinity."""
    return value if value is not None and math.isfinite(value) else None


def as_json(
    value: float, low: float, high: float, se: float, method: str, reason: str | None
) -> dict[str, Any]:
    if math.isnan(value):
        return dict.fromkeys(("value", "low", "high", "se")) | {
            "method": "undefined",
            "reason": reason,
        }
    return {
        "value": value,
        "low": finite(low),
        "high": finite(high),
        "se": finite(se),
        "method": method,
    }
