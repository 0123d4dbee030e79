"""A model of each kind. Run as a script, it writes the fixtures of a new format version."""

import json
import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import centroidal as ct

FIXTURES = Path(__file__).parent / "fixtures" / "version-1"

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


def dask_model():
    import dask.array

    return ct.dask.KMeans(3, scale="standard", random_state=0).fit(dask.array.from_array(ROWS, 8))


def write_fixtures(folder):
    folder.mkdir(parents=True)
    expected, pickled = {}, {}
    for name, (fit, X) in CASES.items():
        (model := fit(X)).save(folder / f"{name}.ctm")
        expected[name] = {"labels": model.labels_.tolist()}
        if name == "table":
            model = ct.load(folder / "table.ctm")
            expected[name]["description"] = repr(model)
        else:
            expected[name]["score"] = model.score(X)
        pickled[name] = model
    pickled["dask"] = dask_model()
    expected["dask"] = {"labels": pickled["dask"].predict(ROWS).tolist()}
    pickled["sweep"] = ct.choose_k(ROWS, range(2, 6), random_state=0)
    expected["sweep"] = {"description": repr(pickled["sweep"])}
    pickled["unfitted"] = ct.KMeans(5, metric="cosine").set_output(transform="pandas")
    for name, model in pickled.items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(model, protocol=4))
    (folder / "expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    # A pickle names the module of a function that is its metric, which must not be __main__.
    import saved_models

    saved_models.write_fixtures(Path(sys.argv[1]))
