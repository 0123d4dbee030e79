"""What cluster_table finds by default, and how long a table model takes."""

import tempfile
import timeit
from argparse import Namespace
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from sklearn.metrics import adjusted_rand_score

import centroidal
from command import run_process
from harness import duration, print_row
from planted import CHANGES, noise, planted
from workloads import table

_TABLES = 200
# The rules were chosen on lower seeds.
_FIRST_SEED = 10_000


def groups(options: Namespace) -> None:
    """k is left to the product. Groups are found if the adjusted Rand index is above 0.9."""
    seeds = range(_FIRST_SEED, _FIRST_SEED + _TABLES)
    print_row("tables", f"found, of {_TABLES}", header=True)
    for name, change in CHANGES.items():
        found = 0
        for rng in map(np.random.default_rng, seeds):
            frame, truth = planted(rng)
            labels = centroidal.cluster_table(change(frame, rng)).labels_
            found += adjusted_rand_score(truth, labels) > 0.9
        print_row(name, found)
    tables = (noise(np.random.default_rng(seed)) for seed in seeds)
    print("\nOn noise:", dict(Counter(centroidal.cluster_table(own).verdict for own in tables)))


def segments(options: Namespace) -> None:
    numbers = pd.DataFrame(table()[0]).add_prefix("x").round(4)
    kinds = {name: pd.qcut(numbers[name], 4, list("abcd")) for name in ("x8", "x9", "x10")}
    mixed = numbers.assign(**kinds, x11=np.exp(numbers["x11"]).round(4))
    print_row("table", "1,000 rows", "1,000,000 rows", "a dict", "polars", "pandas", header=True)
    for name, frame in {"12 amounts": numbers, "9 amounts, 3 categories": mixed}.items():
        seconds = []
        for rows in (1000, len(frame)):
            with tempfile.TemporaryDirectory() as folder:
                frame[:rows].to_csv(path := Path(folder, "in.csv"), index=False)
                turns = range(options.repeats)
                seconds.append(
                    min(run_process(["-m", "centroidal", "fit", path]) for _ in turns)[0]
                )
        model, records = centroidal.cluster_table(frame[:1000]), frame[:1].to_dict("records")
        for row in (records, pl.DataFrame(records), pd.DataFrame(records)):
            seconds.append(min(timeit.repeat(partial(model.predict, row), number=200)) / 200)
        print_row(name, *map(duration, seconds))
