"""Generated data, naive references, and the optional folder of reference data."""

import json
import os
import subprocess
import sys
import textwrap
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import centroidal as ct

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("CENTROIDAL_DATA", ROOT.parent / "shared" / "data"))
STARTS = ["k-means++", "random", "random-partition", "farthest"]
ESTIMATORS = {
    "k-means": ct.KMeans,
    "k-medians": ct.KMedians,
    "minkowski": partial(ct.KMeans, metric="minkowski", p=3),
    "chebyshev": partial(ct.KMeans, metric="chebyshev"),
    "cosine": partial(ct.KMeans, metric="cosine"),
    "mini-batch": ct.MiniBatchKMeans,
    "fuzzy": ct.FuzzyKMeans,
    "mahalanobis": ct.MahalanobisKMeans,
}


def reference():
    if not DATA.is_dir():
        pytest.skip(f"no reference data in {DATA}; CENTROIDAL_DATA names another folder")
    return json.loads((DATA / "reference.json").read_text(encoding="utf-8"))


def blobs(rows=400, columns=3, k=4, spread=1.0, seed=0):
    """Well-separated Gaussian groups, and each row's group."""
    rng = np.random.default_rng(seed)
    groups = np.arange(rows) % k
    middles = rng.normal(size=(k, columns)) + 30 * np.arange(k)[:, None]
    return middles[groups] + spread * rng.normal(size=(rows, columns)), groups


def noise(rows=500, columns=4, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, columns))


def squared_distances(X, centers):
    return ((np.asarray(X, dtype=np.float64)[:, None, :] - centers) ** 2).sum(axis=2)


def same_partition(a, b):
    return len(set(zip(a, b, strict=True))) == len(set(a)) == len(set(b))


def assert_same_fit(a, b):
    np.testing.assert_array_equal(a.cluster_centers_, b.cluster_centers_)
    np.testing.assert_array_equal(a.labels_, b.labels_)
    assert (a.inertia_, a.n_iter_) == (b.inertia_, b.n_iter_)


def run_python(code, **environment):
    """What a fresh interpreter prints."""
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
