"""The command on a large CSV, against a script with pandas and scikit-learn."""

import os
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from pathlib import Path
from typing import Any

import pandas as pd

from harness import duration, print_row
from workloads import table

_SCRIPT = """
import sys
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.preprocessing import StandardScaler

frame = pd.read_csv(sys.argv[1])
frame["cluster"] = KMeans(8, random_state=0).fit_predict(StandardScaler().fit_transform(frame))
frame.to_csv(sys.argv[2], index=False)
"""
_PER_SCRIPT = """
import sys
import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import StandardScaler

rows = pd.read_csv(sys.argv[1], engine="pyarrow", parse_dates=["date"])
frame = rows.groupby("customer").agg(
    count=("amount", "size"), sum=("amount", "sum"), mean=("amount", "mean"), days=("date", "max")
)
frame["days"] = (rows["date"].max() - frame["days"]).dt.days
numbers = StandardScaler().fit_transform(np.log1p(frame))
frame["channel"] = rows.groupby(["customer", "channel"]).size().unstack().idxmax(axis=1)
points = np.hstack([numbers, pd.get_dummies(frame["channel"])])
ks = range(2, 11) if sys.argv[3] == "auto" else [int(sys.argv[3])]
fits = [KMeans(k, random_state=0).fit_predict(points) for k in ks]
if len(fits) > 1:
    fits.sort(key=lambda own: -silhouette_score(points, own, sample_size=5000, random_state=0))
frame.assign(cluster=fits[0]).to_csv(sys.argv[2])
"""
_TRANSACTIONS = Path(__file__).resolve().parents[2] / "examples/make_transactions.py"
# A child's peak includes its parent's at the fork, so a small process stands between them.
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def command(options: Namespace) -> None:
    for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(variable, None)
    print_row("decimals", "file MB", "program", "time", "time / ours", "peak MB", header=True)
    frame = pd.DataFrame(table()[0]).add_prefix("x")
    for decimals in (None, 4):
        with tempfile.TemporaryDirectory() as folder:
            source, target = Path(folder, "in.csv"), Path(folder, "out.csv")
            (frame if decimals is None else frame.round(decimals)).to_csv(source, index=False)
            programs = {
                "centroidal": ["-m", "centroidal", "fit", source, "-k", "8", "-o", target],
                "pandas and scikit-learn": ["-c", _SCRIPT, source, target],
            }
            _race(
                programs, options.repeats, decimals or "all", f"{source.stat().st_size / 1e6:.0f}"
            )


def per(options: Namespace) -> None:
    print_row("k", "program", "time", "time / ours", "peak MB", header=True)
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "in.csv"), Path(folder, "out.csv")
        subprocess.run([sys.executable, _TRANSACTIONS, source], check=True)
        ours = ["-m", "centroidal", "fit", source, "--per", "customer", "-o", target]
        for k in ("4", "auto"):
            programs = {
                "centroidal": [*ours, "-k", k],
                "pandas and scikit-learn": ["-c", _PER_SCRIPT, source, target, k],
            }
            _race(programs, options.repeats, k)


def _race(programs: dict[str, list[Any]], repeats: int, *first_cells: object) -> None:
    turns = [list(map(run_process, programs.values())) for _ in range(repeats)]
    best = list(map(min, zip(*turns, strict=True)))
    for name, (seconds, peak) in zip(programs, best, strict=True):
        cells = duration(seconds), f"{seconds / best[0][0]:.1f}", f"{peak:.0f}"
        print_row(*first_cells, name, *cells)


def run_process(arguments: list[str | Path]) -> tuple[float, float]:
    """Its seconds and peak megabytes. Linux only."""
    began = time.perf_counter()
    printed = subprocess.check_output([sys.executable, "-c", _MEASURE, sys.executable, *arguments])
    return time.perf_counter() - began, int(printed) * 1024 / 1e6
