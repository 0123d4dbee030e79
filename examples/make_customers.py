"""Writes an invented table of a shop's customers: python make_customers.py customers.csv"""

import csv
import sys

import numpy as np

ROWS = 1200
# Share; mean age, orders a year, basket and share of returns; and the odds of each channel.
SEGMENTS = [
    (0.36, 26, 15, 24, 9, [8, 1, 1]),
    (0.29, 44, 32, 85, 6, [1, 8, 1]),
    (0.22, 66, 7, 48, 3, [1, 1, 12]),
    (0.13, 37, 21, 190, 31, [5, 4, 1]),
]


def main(path: str) -> None:
    rng = np.random.default_rng(0)
    with open(path, "w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(
            ["customer_id", "joined", "age", "orders", "basket", "returns", "channel", "country"]
        )
        for number in range(1, ROWS + 1):
            segment = rng.choice(len(SEGMENTS), p=[segment[0] for segment in SEGMENTS])
            _, age, orders, basket, returns, odds = SEGMENTS[segment]
            table.writerow(
                [
                    f"{number:05}",
                    np.datetime64("2019-01-01") + rng.integers(2000),
                    "" if rng.random() < 0.02 else max(18, round(rng.normal(age, 5))),
                    rng.poisson(orders),
                    f"€{basket * rng.lognormal(0, 0.18):.2f}",
                    f"{returns * rng.lognormal(0, 0.25):.1f}%",
                    rng.choice(["app", "web", "store"], p=np.divide(odds, sum(odds))),
                    "Ireland",
                ]
            )


if __name__ == "__main__":
    main(sys.argv[1])
