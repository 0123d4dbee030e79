"""A model file whose fields disagree is refused, and one that a fit wrote is not."""

import copy
import io
from functools import partial

import dask.array
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.spatial.distance import pdist

import centroidal as ct
from centroidal._persist import archive
from saved_models import CASES, FIXTURES, FIXTURES_2, FRAME, ROWS, STEPS, TABLE, TABLES_2, distance
from support import ESTIMATORS, customers, unchecked_file

REMOVED = object()
SCALARS = [None, True, -1, 0, 2, 99, 10**400, 0.5, 1e300, np.inf, np.nan, "x"]
CONTAINERS = [[], [[1]], {}, np.zeros(3), np.array(1.0)]


def document_of(name):
    if name == "table in format 3":
        CASES["table"][0](CASES["table"][1]).save(saved := io.BytesIO())
        return archive.read(saved, 2**31)
    if name == "table in format 2":
        return archive.read(FIXTURES_2 / "table-columns.ctm", 2**31)
    return archive.read(FIXTURES / f"{name}.ctm", 2**31)


def changed(value, path, new):
    """A copy of `value` with `new` at `path`."""
    if not path:
        return new
    value, (key, *rest) = copy.copy(value), path
    if new is REMOVED and not rest:
        del value[key]
    else:
        value[key] = changed(value[key], rest, new) if rest else new
    return value


def load(document, name=""):
    stream = unchecked_file(document)
    return ct.load(stream, metric=distance if "callable" in name else None)


def other_arrays(array):
    yield from (array[None], array.ravel(), array.T, array.tolist(), array.astype(object))
    for axis, size in enumerate(array.shape):
        for length in (0, size - 1, size + 1) if size else ():
            yield array.take(np.arange(length), axis, mode="wrap")
    if array.dtype != object:
        array = np.nan_to_num(array, posinf=9) if array.dtype.kind == "f" else array
        yield from (array * 0, abs(array).astype(np.uint8), array.astype(bool))
        yield from (array.astype(dtype) for dtype in (np.int64, np.float32, np.float64))
        extremes = [np.nan, np.inf, 1e300] if array.dtype.kind == "f" else []
        for entry in [-1, 0, 3, 99, *extremes] if array.size else ():
            yield changed(array, [(0,) * array.ndim], np.array(entry).astype(array.dtype))


def mutations(value, path=()):
    """Each path into a document, with values of other types, shapes and ranges for it."""
    others, parts = [*SCALARS, *CONTAINERS], ()
    if isinstance(value, dict):
        parts = value.keys()
    elif isinstance(value, list) and value:
        others, parts = [*others, value + value[:1], value[::-1]], {0, len(value) - 1}
    elif isinstance(value, np.ndarray):
        others += other_arrays(value)
    yield from ((path, other) for other in others)
    for key in parts:
        yield (*path, key), REMOVED
        yield from mutations(value[key], (*path, key))


def assert_works(model, X):
    if hasattr(model, "profiles"):
        labels, k = model.predict(X), model.n_clusters
        assert repr(model)
    else:
        # By position, as a model with other column names is still sound.
        X = X.to_numpy() if isinstance(X, pd.DataFrame) else X
        labels, k = model.predict(X), model.transform(X).shape[1]
        assert model.labels_.max(initial=0) < k
    assert -1 <= labels.min() <= labels.max() < k


@pytest.mark.parametrize("name", [*CASES, "table in format 2", "table in format 3"])
def test_any_changed_field_is_refused_or_leaves_a_working_model(name):
    document = document_of(name)
    for path, new in mutations(document):
        try:
            model = load(changed(document, path, new), name)
        except ct.ModelFileError:
            continue
        try:
            assert_works(
                model,
                TABLES_2["table-columns"][1][:9] if "2" in name else CASES[name.split()[0]][1],
            )
        except Exception as error:
            # Only the rows can show that a column's factor is too large for them.
            if "factors" in path and "distance is beyond the limit" in str(error):
                continue
            error.add_note(f"with {new!r} at {path}")
            raise


def objects(*items):
    return np.fromiter(items, object)


@pytest.mark.parametrize(
    ("name", "path", "new", "message"),
    [
        ("k-means", "state.cluster_centers", ROWS[:2], "labels must hold integers from -1 to 1"),
        ("k-means", "state.columns", ["a", "b"], "columns must have 3 features, .* not 2"),
        ("k-means", "state.labels", STEPS % 3 - 2, "labels must hold integers from -1"),
        ("k-means", "state.inertia", "9", "inertia must be a number, not '9'"),
        ("k-means", "state.occupied_clusters", 4, "occupied_clusters must be .* 0 to 3"),
        ("k-means", "state.scale", np.zeros(3), "scale must hold numbers"),
        ("cosine", "state.origin", document_of("cosine")["state"]["cluster_centers"][0], "zeros"),
        ("k-medians", "state.metric", "cosine", "metric must be 'manhattan'"),
        ("mini-batch", "state.counts", np.ones(2), "counts must have 3 clusters"),
        ("mini-batch", "state.n_steps", 1.5, "n_steps must be an integer"),
        ("fuzzy", "state.m", 1.0, "m must be from"),
        ("fuzzy", "state.membership", np.ones((23, 3)), "membership must have 24 rows"),
        ("mahalanobis", "state.covariances", np.ones((3, 3)), "covariances must have the shape"),
        ("medoids-vectors", "state.medoid_indices", np.arange(22, 25), "from 0 to 23"),
        ("medoids-edit", "state.cluster_centers", objects("a", "b", 7), "centers.2 must be text"),
        ("medoids-graph", "state.cluster_centers", objects(0, 1, [2]), "must be hashable"),
        ("medoids-dtw", "state.cluster_centers", objects([1], [2], []), "finite series"),
        ("medoids-dtw", "state.cluster_centers", objects([1], [2], [np.nan]), "finite series"),
        ("mixed", "state.center_codes", np.full((3, 1), 3, np.uint32), "within its categories"),
        ("mixed", "state.profiles.0", np.eye(3)[:2], "a profile for each category"),
        ("mixed", "state.labels", STEPS % 3 - 2, "from -1 to 2"),
        ("table", "numbering", np.array([0, 1, 7]), "numbering must hold integers from 0 to 2"),
        ("table", "numbering", np.array([0, 1, 1]), "numbering must not repeat"),
        ("table", "columns.3.labels", ["x"], "columns.3.labels must have 3 categories"),
        ("table", "columns.3.labels", None, "labels must be a list"),
        ("table", "columns.3.keys", ["x", "x", "y"], "keys must not repeat"),
        ("table", "columns.0.missing_codes", ["-99"], "missing_codes.0 must be a number"),
        ("table", "estimator.state.categories.0.2", 3.0, "keys for the estimator's categories"),
        ("table", "profiles.0.traits.0.column", "a", "once in each profile"),
        (
            "table in format 2",
            "scales.used",
            np.array([0, 1, 9]),
            "used must hold integers from 0 to 3",
        ),
        (
            "table in format 2",
            "scales.log_units",
            np.full(4, -1.0),
            "units must hold numbers from 0",
        ),
        (
            "table in format 3",
            "distributions.3.counts",
            np.array([1]),
            "a distribution for each column",
        ),
        ("table in format 3", "stability", [1.0], "stability must have 3 clusters"),
        ("table", "profiles.2", REMOVED, "profiles must have 3 clusters"),
    ],
)
def test_the_error_names_the_field(name, path, new, message):
    keys = [int(key) if key.isdecimal() else key for key in path.split(".")]
    with pytest.raises(ct.ModelFileError, match=message):
        load(changed(document_of(name), keys, new))


@pytest.mark.parametrize("name", ["k-means", "medoids-precomputed", "medoids-edit"])
def test_a_table_refuses_the_estimator_of_other_input(name):
    with pytest.raises(ct.ModelFileError, match=r"features|shape|array"):
        load(document_of("table") | {"estimator": document_of(name)})


def assert_opens(model, X):
    model.save(stream := io.BytesIO())
    assert_array_equal(ct.load(stream).predict(X), model.predict(X))


@pytest.mark.filterwarnings("ignore::centroidal.ConvergenceWarning")
@pytest.mark.parametrize("make", ESTIMATORS.values(), ids=ESTIMATORS)
@pytest.mark.parametrize(
    ("X", "weight", "options"),
    [
        (ROWS[1:] / ROWS.max() * 1e290, 1, {"scale": "minmax"}),
        (ROWS * 1e-280, 1, {"scale": "standard"}),
        (ROWS * 1e80, 1e300, {}),
        (ROWS * 1e-80, 1e-300, {}),
        (ROWS, STEPS % 2, {"feature_weights": [0, 1e-30, 1e30]}),
        (np.ones((5, 2)), 1, {}),
        (ROWS[:3, 1:2], 1, {}),
        (FRAME.set_axis([("a", 1), None, 2.5], axis=1), 1, {}),
    ],
)
def test_an_extreme_fit_opens(make, X, weight, options):
    assert_opens(make(3, random_state=0, **options).fit(X, None, np.ones(len(X)) * weight), X)


def with_centers(centers):
    model = ct.KMeans(3).fit(ROWS)
    model.cluster_centers_ = centers
    return model


def fitted(estimator, X, **options):
    return lambda: estimator(3, random_state=0, **options).fit(X), X


SERIES = [FRAME[: n + 1] for n in range(6)]
GAPPY = TABLE.assign(number=np.nan, category=None).astype({"category": "category"})
UNUSUAL = {
    "set_params": (lambda: ct.KMeans(3).fit(ROWS).set_params(n_clusters=None, metric=7), ROWS),
    "unread parameters": fitted(ct.KMeans, ROWS, p=np.nan, verbose=None, n_threads=-1),
    "infinite p": fitted(ct.KMeans, ROWS, metric="minkowski", p=np.inf),
    "from_centers": (partial(ct.KMeans.from_centers, FRAME[:3]), FRAME),
    "assigned centres": (partial(with_centers, ROWS[:3].astype(np.float32)), ROWS),
    "dask": (lambda: ct.dask.KMeans(3).fit(dask.array.from_array(ROWS, 8)), ROWS),
    "partial_fit": (lambda: ct.MiniBatchKMeans(3).partial_fit(ROWS).partial_fit(ROWS[:1]), ROWS),
    "sparse": fitted(ct.KMeans, sparse.csr_array(ROWS), metric="cosine", scale="standard"),
    "textbook": fitted(ct.MahalanobisKMeans, ROWS[:, [0, 0, 1]], distance="bare", shrinkage=0),
    "condensed": fitted(ct.KMedoids, pdist(ROWS), metric="precomputed", method="sampled"),
    "tokens": fitted(ct.KMedoids, [(), [1, "a"], b"xyz", np.arange(5)], metric="levenshtein"),
    "channels": fitted(ct.KMedoids, SERIES, metric="dtw", window=0.0),
    "named nodes": fitted(ct.KMedoids, nx.grid_2d_graph(3, 3), metric="shortest_path"),
    "only categories": fitted(ct.MixedKMeans, FRAME, categorical="all"),
    "empty columns": fitted(ct.MixedKMeans, GAPPY),
    "empty row": fitted(ct.MixedKMeans, TABLE.reindex(range(25))),
    "classes": (lambda: ct.MixedKMeans(3).fit(TABLE, class_labels=STEPS % 5), TABLE),
    "rare categories": fitted(
        ct.MixedKMeans, customers(60_000)[0].assign(rare=np.arange(60_000) // 59_999 > 0), n_init=1
    ),
}


@pytest.mark.parametrize("name", UNUSUAL)
def test_an_unusual_model_opens(name):
    fit, X = UNUSUAL[name]
    assert_opens(fit(), X)


@pytest.mark.parametrize(
    "method", ["kmeans", "kmedians", "minibatch", "fuzzy", "mahalanobis", "kmedoids", "mixed"]
)
def test_a_table_model_of_any_method_opens(method):
    table = TABLE.reindex(range(25)).set_axis(["a", "a", 3, "kind"], axis=1)
    assert_opens(ct.cluster_table(table, k_range=range(2, 4), method=method), table)
