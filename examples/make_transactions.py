"""Write a shop's made-up transactions: python make_transactions.py OUT.csv [ROWS] [LAST_DAY]

A later last day gives the same customers, some of whom have changed their habits by then.
"""

import sys

import numpy as np
import polars as pl

# For each kind: its share of the customers, how often it buys, its usual amount, the days for which
# it has stayed away, and the share of its orders that are online.
KINDS = np.array(
    [
        [0.35, 3.0, 35, 0, 0.15],
        [0.30, 0.6, 30, 0, 0.85],
        [0.25, 0.7, 40, 200, 0.5],
        [0.10, 4.0, 220, 0, 0.8],
    ]
)
ROWS_PER_CUSTOMER = 20
START = np.datetime64("2025-12-31")


def transactions(rows: int, last_day: str = "2025-12-31") -> pl.DataFrame:
    """Those of the year up to the last day."""
    rng, count = np.random.default_rng(0), rows // ROWS_PER_CUSTOMER
    kinds, later_kinds = rng.choice(len(KINDS), (2, count), p=KINDS[:, 0])
    days = int((np.datetime64(last_day) - START).astype(int))
    kinds = np.where(rng.random(count) < days / 365, later_kinds, kinds)
    _, rate, amount, away, online = (KINDS[kinds] * rng.lognormal(0, 0.15, (count, 5))).T
    who = rng.choice(count, rows, p=rate / rate.sum())
    columns = {
        "invoice": 5_000_000 + np.arange(rows),
        "customer": np.char.add("C", (100_000 + who).astype(str)),
        "date": np.datetime64(last_day) - rng.uniform(away[who].clip(0, 330), 365).astype(int),
        "channel": np.where(rng.random(rows) < online[who], "online", "store"),
        "amount": (amount[who] * rng.lognormal(0, 0.4, rows)).round(2),
    }
    return pl.DataFrame(columns).sort("date", "invoice")


if __name__ == "__main__":
    path, *rest = sys.argv[1:]
    transactions(int(rest[0]) if rest else 1_000_000, *rest[1:]).write_csv(path)
