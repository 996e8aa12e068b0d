"""A pytest plugin that runs scikit-learn's own tests on our functions, and counts who answered."""

import sys
import types
from collections import Counter

import sklearn.metrics

import fourfold.sklearn as ours
from fourfold.sklearn import agreement, class_scores, handing_on

ORIGINALS = {name: getattr(sklearn.metrics, name) for name in ours.__all__}
calls = Counter()


def counting(function):
    def counted(*args, **kwargs):
        calls["all"] += 1
        return function(*args, **kwargs)

    return handing_on.wraps(function)(counted)


def original(kind):
    def find(name):
        calls[kind] += 1
        return ORIGINALS[name]

    return find


handing_on.theirs = original("handed on")
agreement.theirs = class_scores.theirs = original("warned from our tally")
for name in ours.__all__:
    setattr(sklearn.metrics, name, counting(getattr(ours, name)))


def pytest_terminal_summary(terminalreporter):
    modules = [
        m for n, m in sys.modules.items() if isinstance(m, types.ModuleType) and ".tests.test_" in n
    ]
    assert all(getattr(m, n, None) is not f for m in modules for n, f in ORIGINALS.items())
    answered = calls["all"] - calls["handed on"]
    terminalreporter.write_line(
        f"{answered} calls answered by fourfold, {calls['handed on']} handed on"
    )
