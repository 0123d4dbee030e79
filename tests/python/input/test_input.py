"""Every way to hold the same numbers, and every way to get input wrong."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from centroidal import KMeans, NotFittedError
from support import assert_same_fit, noise

PLAIN = np.random.default_rng(0).integers(0, 100, size=(120, 3)).astype(np.float64)
NAMES = ["a", "b", "c"]


def fit(X, k=4, **options):
    return KMeans(k, random_state=0, **options).fit(X)


def unaligned(X):
    array = np.frombuffer(b"\0" + X.tobytes(), dtype=X.dtype, offset=1).reshape(X.shape)
    assert not array.flags.aligned
    return array


HOLDERS = {
    "fortran": np.asfortranarray,
    "strided": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "reversed": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "read-only": lambda X: np.frombuffer(X.tobytes()).reshape(X.shape),
    "unaligned": unaligned,
    "big-endian": lambda X: X.astype(">f8"),
    "big-endian float32": lambda X: X.astype(">f4"),
    "int64": lambda X: X.astype(np.int64),
    "uint8": lambda X: X.astype(np.uint8),
    "float16": lambda X: X.astype(np.float16),
    "longdouble": lambda X: X.astype(np.longdouble),
    "objects": lambda X: X.astype(object),
    "lists": lambda X: X.tolist(),
    "masked": np.ma.masked_invalid,
    "pandas": lambda X: pd.DataFrame(X, columns=NAMES),
    "nullable pandas": lambda X: pd.DataFrame(X).astype({0: "Int64", 1: "Float32", 2: "UInt8"}),
    "arrow pandas": lambda X: pd.DataFrame(X).astype("double[pyarrow]"),
    "polars": lambda X: pl.DataFrame(X, schema=NAMES).cast({"a": pl.Int16, "b": pl.Decimal(9, 2)}),
    "arrow": lambda X: pa.table(dict(zip(NAMES, X.T, strict=True))),
}


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize("scale", [None, "robust"])
def test_any_holder_gives_the_result_of_the_plain_array(holder, scale):
    X = HOLDERS[holder](PLAIN.copy())
    model = fit(X, scale=scale)
    assert_same_fit(model, fit(PLAIN, scale=scale))
    assert_array_equal(model.predict(X), model.labels_)
    assert_array_equal(np.asarray(X, dtype=float), PLAIN)


@pytest.mark.parametrize("holder", [np.asarray, pd.DataFrame, pl.DataFrame])
def test_booleans(holder):
    assert_same_fit(fit(holder(PLAIN > 50)), fit(np.where(PLAIN > 50, 1.0, 0.0)))


def test_weights_and_init_are_left_unchanged():
    start, weights = PLAIN[:4].copy(), np.arange(120.0)
    KMeans(4, init=start, scale="standard").fit(PLAIN, sample_weight=weights)
    assert_array_equal(start, PLAIN[:4])
    assert_array_equal(weights, np.arange(120.0))


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(PLAIN, columns=NAMES),
        pd.DataFrame(PLAIN, columns=[2020, 2021, 2022]),
        pl.DataFrame(PLAIN, schema=NAMES),
    ],
)
def test_columns_are_matched_by_name(frame):
    first, second, third = frame.columns
    model, shuffled = fit(frame), frame[[third, first, second]]
    assert_array_equal(model.predict(shuffled), model.labels_)
    assert_same_fit(fit(frame, init=shuffled[:4]), fit(frame, init=PLAIN[:4]))
    with pytest.raises(ValueError, match=f"missing .*{second}"):
        model.predict(frame[[first, third]])


def test_unknown_and_repeated_names_are_errors():
    frame = pd.DataFrame(PLAIN, columns=NAMES)
    with pytest.raises(ValueError, match=r"unexpected \['id'\]"):
        fit(frame).predict(frame.assign(id=1))
    with pytest.raises(ValueError, match="repeat a name"):
        fit(frame[["a", "a", "b"]]).predict(frame[["a", "b", "a"]])


def test_names_are_forgotten_at_a_refit():
    model = fit(pd.DataFrame(PLAIN, columns=NAMES))
    assert list(model.feature_names_in_) == NAMES
    assert not hasattr(model.fit(PLAIN), "feature_names_in_")


def spoiled(value, dtype=object):
    X = PLAIN.astype(dtype)
    X[7, 1] = value
    return X


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (spoiled(np.nan, "f4"), "X holds NaN at row 7, column 1 .*drop that row"),
        (spoiled(-np.inf, "f8"), "X holds -inf at row 7, column 1"),
        (spoiled(1e308, "f8"), "row 7, column 1 .*limit of ±1e290"),
        (spoiled(None), "NaN at row 7, column 1"),
        (spoiled(10**400), "X holds .*too large"),
        (spoiled("n/a"), "X holds 'n/a' at row 7, column 1.*encode it as numbers"),
        (spoiled("12").tolist(), "X holds '12' at row 7, column 1"),
        (np.ma.masked_invalid(spoiled(np.inf, "f8")), "NaN at row 7, column 1"),
        (pd.DataFrame(spoiled(None), columns=NAMES).astype("Int64"), "row 7.*Column 1 is 'b'"),
        (pd.DataFrame(spoiled("x"), columns=NAMES), r"'x' at row 7, column 1 \(column 'b'\)"),
        (pd.DataFrame({"t": pd.date_range("2020", periods=9), "x": 1}), "column 't'"),
        (pl.DataFrame({"a": [1, 2, None, 4]}), "row 2.*Column 0 is 'a'"),
        (pl.DataFrame({"a": list("wxyz")}), "'w' at row 0.*column 'a'"),
        (pd.DataFrame({"zip": pd.Categorical(range(9))}), "category values in column 'zip'"),
        (spoiled(np.datetime64(1, "ns")), "row 7, column 1.*a date or time"),
        (pl.LazyFrame({"a": [1]}), "X is a LazyFrame.*collecting"),
        (np.empty((0, 3)), "0 sample.*at least one row"),
        (PLAIN[:3], "n_clusters=4 exceeds .*pass n_clusters <= 3"),
        (PLAIN[:, 0], "Reshape your data"),
        ([[1, 2], [3]], "unequal length"),
        (PLAIN * 1j, "Complex data"),
        (PLAIN.astype("datetime64[s]"), "datetime64"),
    ],
)
@pytest.mark.parametrize("scale", [None, "standard"])
def test_bad_data(X, message, scale):
    with pytest.raises((ValueError, TypeError), match=message):
        fit(X, scale=scale)


@pytest.mark.parametrize("method", ["predict", "transform", "score"])
def test_bad_data_after_fit(method):
    with pytest.raises(NotFittedError, match="call fit"):
        getattr(KMeans(), method)(PLAIN)
    with pytest.raises(ValueError, match="NaN at row 7, column 1"):
        getattr(fit(PLAIN), method)(spoiled(np.nan, "f8"))
    with pytest.raises(ValueError, match=r"has 2 features.*expecting 3"):
        getattr(fit(PLAIN), method)(PLAIN[:, :2])


def test_the_first_bad_value_of_a_large_input_is_named():
    X = noise(300_000)
    X[[123_456, 250_000], [2, 0]] = np.nan
    with pytest.raises(ValueError, match="row 123456, column 2"):
        fit(X)


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        (spoiled(-1, "f8")[:, 1], "sample_weight is -1 for row 7.*>= 0"),
        (spoiled(np.nan, "f8")[:, 1], "sample_weight is NaN for row 7"),
        (spoiled("x")[:, 1], "sample_weight holds 'x' at row 7"),
        (np.zeros(120), "sample_weight is zero everywhere"),
        (np.ones(5), "5 entries but X has 120 rows"),
        (np.ones((120, 2)), "one-dimensional"),
    ],
)
@pytest.mark.parametrize("scale", [None, "standard"])
def test_bad_weights(weights, message, scale):
    with pytest.raises(ValueError, match=message):
        KMeans(3, scale=scale).fit(PLAIN, sample_weight=weights)


@pytest.mark.parametrize(
    ("name", "values"),
    {
        "n_clusters": [0, -1, 2.5, "3", None, True, 10**30],
        "init": [
            "kmeans",
            None,
            lambda X, k, random_state: X[:1],
            PLAIN[:2],
            PLAIN[:4, :2],
            spoiled(np.nan, "f8")[4:8],
        ],
        "n_init": [0, "many", 1.5],
        "refine": [-1, "yes", None, np.nan, np.inf],
        "max_iter": [0, None],
        "tol": [-1, np.nan, "small"],
        "algorithm": ["full", None],
        "scale": ["zscore", True],
        "feature_weights": [
            [1, 2],
            [1, -1, 1],
            [0, 0, 0],
            {"a": 1},
            pd.Series(1, NAMES),
            [1, np.nan, 1],
        ],
        "random_state": [-1, 0.5, "seed"],
        "n_threads": [0, -2, 1.5, 10**6],
    }.items(),
)
def test_bad_parameters_are_named_with_a_remedy(name, values):
    for value in values:
        with pytest.raises((ValueError, TypeError), match=f"^{name}.*; (pass|give|drop)"):
            KMeans(4).set_params(**{name: value}).fit(PLAIN)


def test_a_failed_fit_leaves_the_model_as_it_was():
    model = fit(PLAIN, scale="standard")
    with pytest.raises(ValueError, match="n_clusters"):
        model.fit(noise(2, 7))
    assert_array_equal(model.predict(PLAIN), model.labels_)
