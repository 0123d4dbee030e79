"""A model of each kind. Run as a script, it writes the fixtures of a new format version.

The inputs must stay as they are: the fixtures hold the labels that released code gave them.
"""

import json
import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

import centroidal as ct

FIXTURES = Path(__file__).parent / "fixtures" / "version-1"
FIXTURES_2 = FIXTURES.with_name("version-2")

# No generator is used, as its numbers may change with NumPy.
STEPS = np.arange(24)
ROWS = np.c_[STEPS % 3 * 9 + STEPS % 5, STEPS * 7 % 11 + 1, STEPS**2 % 13 * 100.0]
FRAME = pd.DataFrame(ROWS, columns=["a", "b", "大小"])
TABLE = FRAME.assign(kind=np.array(["x", "y", "é"])[STEPS % 3]).mask(np.eye(24, 4, dtype=bool))
GAPS = np.abs(ROWS[:, None] - ROWS).sum(axis=2)


def distance(one, other):
    return len(one ^ other)


def fitter(estimator, **options):
    return lambda X: estimator(3, random_state=0, **options).fit(X)


CASES = {
    "k-means": (fitter(ct.KMeans, scale="standard", feature_weights={"b": 2}), FRAME),
    "cosine": (fitter(ct.KMeans, metric="cosine", scale="robust", init=ROWS[:3]), ROWS),
    "minkowski": (fitter(ct.KMeans, metric="minkowski", p=3), ROWS),
    "k-medians": (fitter(ct.KMedians), ROWS),
    "mini-batch": (fitter(ct.MiniBatchKMeans, batch_size=8), ROWS),
    "fuzzy": (fitter(ct.FuzzyKMeans), ROWS),
    "mahalanobis": (fitter(ct.MahalanobisKMeans), FRAME),
    "mixed": (fitter(ct.MixedKMeans), TABLE),
    "medoids-vectors": (fitter(ct.KMedoids, metric="manhattan", scale="minmax"), FRAME),
    "medoids-precomputed": (fitter(ct.KMedoids, metric="precomputed"), GAPS),
    "medoids-similarity": (fitter(ct.KMedoids, metric="similarity"), 5 - GAPS),
    "medoids-graph": (fitter(ct.KMedoids, metric="graph"), GAPS),
    "medoids-edit": (fitter(ct.KMedoids, metric="edit"), [str(7**n) for n in range(12)]),
    "medoids-dtw": (
        fitter(ct.KMedoids, metric="dtw", window=1),
        [ROWS[: n + 1, 1] for n in range(12)],
    ),
    "medoids-callable": (
        fitter(ct.KMedoids, metric=distance),
        [set(range(n, 2 * n)) for n in range(12)],
    ),
    "table": (lambda X: ct.cluster_table(X, 3), TABLE.assign(id=STEPS)),
}


PLACES = np.c_[52 + ROWS[:, 0] / 50, (359.7 + ROWS[:, 1] / 20) % 360 - 180]
LOADS = 1.0 + STEPS % 4 + 2 * (STEPS % 3 == 0)
WEIGHTS = 1.0 + STEPS % 3


def limited(load=None, weights=None, **options):
    estimator = ct.BalancedKMeans(3, random_state=0, **options)
    return lambda X: estimator.fit(X, sample_weight=weights, load=load)


# With those of version 1, these are the estimators of version 2.
ESTIMATORS_2 = {name: case for name, case in CASES.items() if name != "table"} | {
    "balanced": (limited(scale="standard"), FRAME),
    "balanced-sizes": (limited(weights=WEIGHTS, size_min=[2, 4, 10], metric="cosine"), ROWS),
    "balanced-loads": (limited(LOADS, load_max=27, size_max=9, metric="haversine"), PLACES),
    "bisecting": (fitter(ct.BisectingKMeans), ROWS.astype(np.float32)),
    "haversine": (fitter(ct.KMeans, metric="haversine"), PLACES),
    "chebyshev": (fitter(ct.KMeans, metric="chebyshev"), ROWS),
    "sparse": (fitter(ct.KMeans, metric="cosine"), sparse.csr_array(ROWS)),
    "from-centers": (lambda X: ct.KMeans.from_centers(X[:3]), FRAME),
    "stream": (lambda X: ct.MiniBatchKMeans(3, random_state=0).partial_fit(X), ROWS),
    "medoids-haversine": (fitter(ct.KMedoids, metric="haversine"), PLACES),
    "medoids-channels": (
        fitter(ct.KMedoids, metric="dtw"),
        [FRAME[n : 2 * n + 2] for n in range(9)],
    ),
}


def evenly(count, step):
    """Numbers from 0 to 1 that look random, and are unrelated for different steps."""
    return (np.arange(1, count + 1) ** 2 * step + np.arange(count) * 7919) % 10_007 / 10_007


def shop(rows, shift):
    """Three segments, with skewed spending, an unrelated column, gaps and two wild rows."""
    group, draw = np.arange(rows) % 3, lambda step: evenly(rows, step + shift)
    frame = pd.DataFrame(
        {
            "customer_id": np.arange(rows) + 1000,
            "age": (25 + 18 * group + 10 * draw(101)).round(1),
            "visits": (30 - 11 * group + 6 * draw(211)).round(1),
            "spend": (10 ** (1 + 0.9 * group + 0.7 * draw(307))).round(2),
            "unrelated": (100 * draw(401)).round(1),
            "plan": np.array(["basic", "family", "sénior"])[(group + (draw(503) > 0.9)) % 3],
            "parcels": 1 + np.arange(rows) % 5 + group,
            "latitude": (52 + group + draw(601) / 2).round(4),
            "longitude": ((359 + group + draw(701) / 2) % 360 - 180).round(4),
        }
    )
    frame.loc[[7, 50], "visits"] = [900.0, 1200.0]
    frame["embedding"] = list(np.eye(16)[group] + draw(809)[:, None] * evenly(16, 13))
    return frame


def table_of(*names, gaps=False, **options):
    """How to fit these columns, and the fitted rows with as many new ones after them."""
    rows = pd.concat([shop(300, 0), shop(300, 2)], ignore_index=True)[list(names)]
    if gaps:
        rows.loc[::37, "age"] = np.nan
    return lambda X: ct.cluster_table(X[:300], 3, **options), rows


NUMBERS = "customer_id", "age", "visits", "spend", "unrelated"
TABLES_2 = {
    "table-columns": table_of(*NUMBERS),
    "table-weight-0": table_of(*NUMBERS, column_weights={"age": 0, "spend": 2}),
    "table-categories": table_of(*NUMBERS, "plan", gaps=True),
    "table-medoids": table_of(*NUMBERS, method="kmedoids", metric="manhattan", gaps=True),
    "table-vectors": table_of("customer_id", "embedding", metric="cosine"),
    "table-places": table_of("latitude", "longitude"),
    "table-sizes": table_of(*NUMBERS, size_min=95, size_max=105, gaps=True),
    "table-loads": table_of("latitude", "longitude", "parcels", load="parcels", load_max=420),
}


def dask_model():
    import dask.array

    return ct.dask.KMeans(3, scale="standard", random_state=0).fit(dask.array.from_array(ROWS, 8))


def facts_of_table(model, X):
    """What a table model tells, apart from its wording."""
    return {
        "labels": model.predict(X).tolist(),
        "sizes": model.sizes,
        "columns": {role: list(names) for role, names in model.columns.items()},
        "stability": model.stability,
        "rules": model.rules and [[rule.precision, rule.recall] for rule in model.rules],
    }


def write_fixtures(folder):
    folder.mkdir(parents=True)
    expected, pickled = {}, {}
    for name, (fit, X) in ESTIMATORS_2.items():
        (model := fit(X)).save(folder / f"{name}.ctm")
        labels = {"labels": model.labels_.tolist(), "predicted": model.predict(X).tolist()}
        pickled[name], expected[name] = model, labels | {"score": model.score(X)}
    for name, (fit, X) in TABLES_2.items():
        fit(X).save(folder / f"{name}.ctm")
        pickled[name] = ct.load(folder / f"{name}.ctm")
        expected[name] = facts_of_table(pickled[name], X)
    pickled["dask"] = dask_model()
    expected["dask"] = {"predicted": pickled["dask"].predict(ROWS).tolist()}
    pickled["sweep"] = ct.choose_k(ROWS, range(2, 6), random_state=0)
    expected["sweep"] = {"silhouette": pickled["sweep"].silhouette.tolist()}
    pickled["unfitted"] = ct.BalancedKMeans(5, size_max=9).set_output(transform="pandas")
    for name, model in pickled.items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(model, protocol=4))
    (folder / "expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    # A pickle names the module of a function that is its metric, which must not be __main__.
    import saved_models

    saved_models.write_fixtures(Path(sys.argv[1]))
