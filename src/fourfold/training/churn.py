"""A made-up table of a telephone company's customers, for the demo and the tutorial."""

from datetime import date

import numpy as np
import polars as pl

TRUTH = "churned"
_PLANS = {"Basic": 25, "Standard": 50, "Premium": 85}


def customers(rows: int, *, first_id: int = 1, seed: int = 0) -> pl.DataFrame:
    """About a quarter of them leave, for reasons that a model can partly find."""
    random = np.random.default_rng(seed)
    contract = random.choice(["Monthly", "One year", "Two years"], rows, p=[0.55, 0.25, 0.2])
    plan = random.choice(list(_PLANS), rows, p=[0.35, 0.4, 0.25])
    days = random.gamma(1.4, 600, rows).clip(20, 3600).astype(int)
    markup = random.lognormal(0, 0.18, rows)
    calls = random.poisson(random.gamma(1.5, 1.0, rows))
    autopay = random.random(rows) < 0.55
    age = random.normal(44, 14, rows).clip(18, 90).astype(int)

    is_monthly = contract == "Monthly"
    risk = (
        -3.1
        + 1.2 * is_monthly
        - 0.9 * (contract == "Two years")
        + 1.9 * (is_monthly & (days < 300))
        + 2.3 * (calls >= 4)
        + 1.8 * ((markup > 1.12) & (plan != "Basic"))
        + 0.9 * (age < 28)
        + 0.6 * ~autopay
    )
    leaves = random.random(rows) < 1 / (1 + np.exp(-risk))
    return pl.DataFrame(
        {
            "customer_id": [f"{number:06}" for number in range(first_id, first_id + rows)],
            "joined": np.datetime64(date(2025, 12, 31)) - days.astype("timedelta64[D]"),
            "region": random.choice(["North", "South", "East", "West"], rows),
            "age": pl.Series(age).set(pl.Series(random.random(rows) < 0.08), None),
            "plan": plan,
            "contract": contract,
            "monthly_bill": (np.array([_PLANS[name] for name in plan]) * markup).round(2),
            "autopay": autopay,
            "support_calls": calls,
            TRUTH: np.where(leaves, "yes", "no"),
        }
    )
