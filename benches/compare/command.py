"""The command on a large CSV, against a script with pandas and scikit-learn."""

import os
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from pathlib import Path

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
            turns = [list(map(run_process, programs.values())) for _ in range(options.repeats)]
            best = list(map(min, zip(*turns, strict=True)))
            for name, (seconds, peak) in zip(programs, best, strict=True):
                cells = duration(seconds), f"{seconds / best[0][0]:.1f}", f"{peak:.0f}"
                print_row(decimals or "all", f"{source.stat().st_size / 1e6:.0f}", name, *cells)


def run_process(arguments: list[str | Path]) -> tuple[float, float]:
    """Its seconds and peak megabytes. Linux only."""
    began = time.perf_counter()
    printed = subprocess.check_output([sys.executable, "-c", _MEASURE, sys.executable, *arguments])
    return time.perf_counter() - began, int(printed) * 1024 / 1e6
