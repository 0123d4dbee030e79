"""The model file: each field's type, shape and range, and how the fields must agree.

Whatever a released version could write has to pass, so a range is only as narrow as a fit keeps it.
"""

import itertools
import math
import re
import sys
from typing import Any

import numpy as np

from centroidal import _native
from centroidal._common.parameters import MAX_THREADS
from centroidal._input.objects import series_of
from centroidal._input.places import DEGREES
from centroidal._persist.checks import (
    Check,
    Sizes,
    array,
    depending_on,
    each,
    every,
    floats,
    indices,
    integer,
    list_of,
    nullable,
    number,
    one_of,
    optional,
    record,
    rule,
    size_of,
)

_LARGEST = sys.float_info.max
_LARGEST_VALUE = 1e290
"""The core takes no row or centre beyond this."""
_MISSING_CODE = 2**32 - 1

_FINITE, _MAGNITUDE = (-_LARGEST, _LARGEST), (0, _LARGEST)
# A quotient of sums may round to just above 1.
_SHARE = (0, 1 + 1e-6)

_NULL = one_of(None)
_ANY_NUMBER = number(nan=True)
_TEXT = rule("be text", lambda value: isinstance(value, str))
_FLAG = rule("be true or false", lambda value: isinstance(value, bool))
_NOT_EMPTY = rule("not be empty", len)
_NOT_ALL_ZERO = rule("have a positive entry", np.any)
_DISTINCT = rule("not repeat an entry", lambda values: len(set(values)) == len(values))


def _is_hashable(value: object) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_hashable, value))
    return type(value).__hash__ is not None


_NAME = rule("be hashable", _is_hashable)
_COLUMNS = {"n_features": size_of("features"), "columns": nullable(list_of(_NAME, "features"))}
_SCALE = floats("features", within=(sys.float_info.min, _LARGEST))


_RESULTS = record(
    labels=indices("rows", into="clusters", low=-1),
    inertia=_ANY_NUMBER,
    log_inertia=_ANY_NUMBER,
    n_iter=integer(),
    occupied_clusters=integer(0, "clusters"),
)


# Centres that are vectors.


def _offsets(state: dict[str, Any]) -> Any:
    centers, origin = state["cluster_centers"], state["origin"]
    return centers if origin is None else centers - origin


def _centers_are_in_range(state: dict[str, Any]) -> bool:
    offsets = _offsets(state)
    return float(offsets.min()) >= -_LARGEST_VALUE and float(offsets.max()) <= _LARGEST_VALUE


def _centers_have_directions(state: dict[str, Any]) -> bool:
    counted = True if state["factors"] is None else state["factors"] > 0
    return bool(_offsets(state).any(axis=1, where=counted).all())


_NORM = record(p=_ANY_NUMBER, origin=_NULL)
_METRICS = {
    **dict.fromkeys(["euclidean", "l2", "manhattan", "cityblock", "l1", "chebyshev"], _NORM),
    "minkowski": record(p=number(1), origin=_NULL),
    "cosine": every(
        record(p=_ANY_NUMBER, origin=nullable(floats("features", within=_FINITE))),
        rule("have no centre of zeros, which lacks a direction", _centers_have_directions),
    ),
    "haversine": every(
        record(p=_ANY_NUMBER, origin=_NULL, factors=_NULL, n_features=one_of(2)),
        rule(
            "have centres within ±90 and ±180 degrees",
            lambda state: (np.abs(state["cluster_centers"]) <= DEGREES).all(),
        ),
    ),
}


def _vectors(metrics: dict[str, Check]) -> Check:
    return every(
        record(
            # Users may assign centres of their own, in any type of number.
            cluster_centers=every(array(np.number, "clusters", "features"), _NOT_EMPTY),
            **_COLUMNS,
            scale=nullable(_SCALE),
            factors=nullable(every(floats("features", within=_MAGNITUDE), _NOT_ALL_ZERO)),
        ),
        optional(was_float32=_FLAG, was_sparse=_FLAG),
        depending_on("metric", metrics),
        rule(f"have centres within ±{_LARGEST_VALUE}", _centers_are_in_range),
        _RESULTS,
    )


_MINI_BATCH = record(
    counts=floats("clusters", within=(0, math.inf)), n_steps=integer(), rows_seen=integer()
)
_BALANCED = record(
    gap=number(0),
    size_prices=floats("clusters", within=_FINITE),
    load_prices=nullable(floats("clusters", within=_FINITE)),
    price_exponent=integer(-10_000, 10_000),
    checksum=integer(0, 2**32),
    mean_weight=number(0),
    mean_load=number(sys.float_info.min),
)
_FUZZY = record(
    m=number(math.nextafter(1, 2), _LARGEST),
    membership=floats("rows", "clusters", within=_SHARE),
    partition_coefficient=_ANY_NUMBER,
    safer_m=nullable(number(1)),
)


def _are_positive_definite(covariances: Any) -> bool:
    """The core decides, as another factorisation could disagree on a nearly singular matrix."""
    clusters, features, _ = covariances.shape
    shapes = covariances, [1.0] * clusters, [1.0] * features, 0.0
    try:
        _native.ShapedPredictor(np.zeros((clusters, features)), shapes, "bare", 1)
    except ValueError:
        return False
    return True


_MAHALANOBIS = record(
    distance=one_of("likelihood", "bare"),
    # Extreme values or weights can make either overflow.
    covariances=array(np.float64, "clusters", "features", "features"),
    standard_covariances=every(
        array(np.float64, "clusters", "features", "features"),
        rule("be positive definite", _are_positive_definite),
    ),
    standard_factors=floats("features", within=_MAGNITUDE),
    weights=every(floats("clusters", within=_SHARE), _NOT_ALL_ZERO),
    log_volume=number(*_FINITE),
)

# Medoids.


def _are_series(state: dict[str, Any]) -> bool:
    is_first = state.get("channels_first", False)
    series = series_of(state["cluster_centers"], state["window"], is_first)
    return bool(
        np.diff(series.starts).all()
        and np.abs(series.steps).max() <= _LARGEST_VALUE
        and series.channels == state.get("n_features", series.channels)
    )


def _is_sequence(value: object) -> bool:
    if isinstance(value, list | tuple | np.ndarray):
        return all(map(_is_hashable, value))
    return isinstance(value, str | bytes)


_UNSCALED = record(p=_ANY_NUMBER, scale=_NULL, factors=_NULL, origin=_NULL)
_OBJECTS = every(_UNSCALED, record(cluster_centers=array(np.object_, "clusters")))
_MATRIX = every(
    _UNSCALED,
    record(cluster_centers=_NULL, n_features=size_of("rows")),
    record(columns=nullable(list_of(_NAME, "rows"))),
)
_SEQUENCES = record(cluster_centers=each(rule("be text or a list of tokens", _is_sequence)))
_SERIES = every(
    optional(**_COLUMNS), rule("have finite series with the same channels", _are_series)
)
_MEDOIDS = every(
    record(
        labels=array(np.integer, "rows"),
        medoid_indices=every(indices("clusters", into="rows"), _NOT_EMPTY),
        method=one_of("fasterpam", "alternate", "sampled"),
        largest_similarity=number(*_FINITE),
        window=nullable(number(0)),
    ),
    optional(channels_first=_FLAG),
    _RESULTS,
    depending_on(
        "metric",
        {
            **dict.fromkeys(_METRICS, _vectors(_METRICS)),
            **dict.fromkeys(["precomputed", "similarity"], _MATRIX),
            **dict.fromkeys(["edit", "levenshtein"], every(_OBJECTS, _SEQUENCES)),
            **dict.fromkeys(
                ["graph", "shortest_path"], every(_OBJECTS, record(cluster_centers=each(_NAME)))
            ),
            "dtw": every(_OBJECTS, _SERIES),
            "callable": _OBJECTS,
        },
    ),
)

# Numbers and categories.


def _column_kinds_agree(state: dict[str, Any]) -> bool:
    kinds = np.array(state["is_categorical"])
    numbers = state["cluster_centers"][:, ~kinds]
    return (
        kinds.sum() == len(state["categories"])
        and numbers.shape == state["center_numbers"].shape
        and all(isinstance(value, int | float | np.number) for value in numbers.flat)
    )


def _profiles_match_categories(state: dict[str, Any]) -> bool:
    return list(map(len, state["profiles"])) == list(map(len, state["categories"]))


def _one_hot_shares_match(state: dict[str, Any]) -> bool:
    widths = {shares.shape[1] for shares in state["profiles"]} - {len(state["center_codes"])}
    return not state.get("one_hot") or (state["p"] == 2 and not widths)


def _codes_are_known(state: dict[str, Any]) -> bool:
    codes, counts = state["center_codes"], list(map(len, state["categories"]))
    return bool(((codes < counts) | (codes == _MISSING_CODE)).all())


_MIXED = every(
    record(
        cluster_centers=every(array(np.generic, "clusters", "features"), _NOT_EMPTY),
        **_COLUMNS,
        scale=_SCALE,
        p=number(1, 16),
        is_categorical=list_of(_FLAG, "features"),
        factors=list_of(number(0), "numeric columns"),
        center_numbers=floats("clusters", "numeric columns", within=_FINITE, nan=True),
        category_weights=list_of(number(*_MAGNITUDE), "categorical columns"),
        center_codes=array(np.uint32, "clusters", "categorical columns"),
        categories=list_of(list_of(_NAME), "categorical columns"),
        # The groups are the clusters, or the classes that the fit was given.
        profiles=list_of(
            floats("categories", "groups", within=_SHARE, nan=True), "categorical columns"
        ),
    ),
    optional(one_hot=_FLAG),
    rule("have one-hot shares for each cluster", _one_hot_shares_match),
    rule("have the columns that is_categorical says", _column_kinds_agree),
    rule("have a profile for each category", _profiles_match_categories),
    rule("have center_codes within its categories", _codes_are_known),
    _RESULTS,
)

_STATES = {
    "k-means": _vectors(_METRICS),
    "balanced-k-means": every(_vectors(_METRICS), _BALANCED),
    "bisecting-k-means": _vectors(_METRICS),
    "k-medians": _vectors({"manhattan": _NORM}),
    "mini-batch-k-means": every(_vectors(_METRICS), _MINI_BATCH),
    "fuzzy-k-means": every(_vectors({"euclidean": _NORM}), _FUZZY),
    "mahalanobis-k-means": every(_vectors({"mahalanobis": _NORM}), _MAHALANOBIS),
    "k-medoids": _MEDOIDS,
    "mixed-k-means": _MIXED,
}
# `set_params` takes any value, and the next fit checks it. Only n_threads is read before that.
_PARAMETERS = optional(n_threads=nullable(every(integer(-1, MAX_THREADS), rule("not be 0", bool))))
_ESTIMATORS = {kind: record(parameters=_PARAMETERS, state=state) for kind, state in _STATES.items()}

# Tables.


def _columns(table: dict[str, Any]) -> list[dict[str, Any]]:
    return table["steps"][0]["columns"]  # type: ignore[no-any-return]


def _keys_match_estimator(table: dict[str, Any]) -> bool:
    """The estimator's categories are positions in a column's keys."""
    state, columns = (
        table["estimator"]["state"],
        [_columns(table)[at] for at in table["steps"][0]["needed"]],
    )
    is_categorical = [column["kind"] == "categories" for column in columns]
    if table["estimator"]["kind"] != "mixed-k-means":
        return not any(is_categorical)
    positions = (
        set(range(len(own["keys"]))) for own in itertools.compress(columns, is_categorical)
    )
    return is_categorical == state["is_categorical"] and all(
        map(set.issuperset, positions, state["categories"])
    )


def _selects_needed_columns(table: dict[str, Any]) -> bool:
    selections = [step["used"].tolist() for step in table["steps"] if step["kind"] == "selection"]
    return selections in ([], [needed := table["steps"][0]["needed"]]) and (
        bool(selections) or needed == list(range(len(_columns(table))))
    )


def _traits_match_columns(table: dict[str, Any]) -> bool:
    names = {column["name"] for column in _columns(table)}
    return len(names) == len(_columns(table)) and all(
        {trait["column"] for trait in profile["traits"]} == names for profile in table["profiles"]
    )


def _distributions_match_columns(table: dict[str, Any]) -> bool:
    """A model that was first saved in format 1 has none."""
    return len(table["distributions"]) in (0, len(_columns(table))) and all(
        0
        < len(own["counts"])
        == len(column["keys"] if column["kind"] == "categories" else own["marks"])
        for column, own in zip(_columns(table), table["distributions"], strict=False)
    )


def _by_name(item: Check) -> Check:
    is_record = rule(
        "be a record", lambda value: isinstance(value, dict) and {*map(type, value)} <= {str}
    )
    return every(is_record, lambda value, sizes: each(item)(value.values(), sizes))


_AMOUNTS = record(
    kind=one_of("amounts"),
    name=_TEXT,
    unit=_TEXT,
    thousands=one_of("", ".", ",", ".,"),
    is_whole=_FLAG,
    fraction_limit=number(*_MAGNITUDE),
    holds_fractions=_FLAG,
    is_flag=_FLAG,
    missing_codes=list_of(number(nan=True)),
    strays=list_of(_TEXT),
    least=_ANY_NUMBER,
    largest=_ANY_NUMBER,
)
_CATEGORIES = record(
    name=_TEXT,
    keys=every(list_of(_TEXT, "categories"), _DISTINCT),
    labels=list_of(_TEXT, "categories"),
    spellings=list_of(list_of(_TEXT), "categories"),
)
_READER = record(ignored=_by_name(_TEXT), demands=_by_name(_AMOUNTS))
_FENCES = record(
    lows=floats("columns", within=_FINITE),
    highs=floats("columns", within=_FINITE),
    spreads=floats("columns", within=(0, math.inf)),
    limit=number(0),
)
_STEPS = {
    "columns": every(
        _READER,
        record(
            columns=list_of(
                depending_on("kind", {"amounts": _AMOUNTS, "categories": _CATEGORIES}), "columns"
            ),
            needed=every(list_of(integer(), "features"), _DISTINCT),
            totals=record(
                column=nullable(_TEXT), names=list_of(_TEXT), unnamed=list_of(_by_name(_ANY_NUMBER))
            ),
            encoding=nullable(_TEXT),
            titles=_by_name(_TEXT),
        ),
    ),
    "vectors": every(_READER, record(name=_TEXT, length=size_of("features"))),
    "places": record(names=list_of(_TEXT, "columns")),
    "logarithms": record(units=floats("columns", within=_MAGNITUDE)),
    "fences": _FENCES,
    "circle": _FENCES,
    "clipping": record(
        **dict.fromkeys(["lows", "highs"], floats("columns", within=(-math.inf, math.inf)))
    ),
    "selection": record(used=indices("features", into="columns")),
    "clusters": record(
        numbering=nullable(every(indices("clusters", into="clusters"), _DISTINCT)),
        medians=nullable(floats("features", within=_FINITE)),
    ),
}
_ORDER = re.compile(
    "(vectors |columns (places (circle )?"
    "|(logarithms )?(fences )?(clipping )?(selection )?))clusters"
)


def _steps(steps: list[dict[str, Any]], sizes: Sizes) -> None:
    """Unlike the items of other lists, they share their dimensions."""
    list_of(record(kind=_TEXT))(steps, sizes)
    rule("be in order", lambda _: _ORDER.fullmatch(" ".join(step["kind"] for step in steps)))(
        steps, sizes
    )
    record(**dict.fromkeys(map(str, range(len(steps))), depending_on("kind", _STEPS)))(
        {str(at): step for at, step in enumerate(steps)}, sizes
    )


_MEAN = record(
    column=_TEXT,
    value=nullable(_ANY_NUMBER),
    overall=_ANY_NUMBER,
    difference=_ANY_NUMBER,
    category=nullable(_TEXT),
    unit=_TEXT,
    spread=number(*_MAGNITUDE),
)
_QUANTILES = dict.fromkeys(["median", "low", "high", "overall_median"], nullable(number(*_FINITE)))
_TRAIT = every(
    _MEAN,
    optional(**_QUANTILES, follows=nullable(_TEXT)),
    optional(rows=nullable(integer()), share_of_sum=nullable(number(*_SHARE))),
)
_DISTRIBUTION = record(marks=floats("marks", within=_FINITE), counts=array(np.integer, "counts"))
_CONDITION = record(column=_TEXT, operator=one_of(">", "<=", "in", "not in"), unit=_TEXT)
_RULE = record(
    text=_TEXT, precision=number(*_SHARE), recall=number(*_SHARE), conditions=list_of(_CONDITION)
)
_OF_ROWS = record(state=record(cluster_centers=array(np.float64, "clusters", "features")))
_TABLE_ESTIMATORS = {
    kind: estimator if kind == "mixed-k-means" else every(estimator, _OF_ROWS)
    for kind, estimator in _ESTIMATORS.items()
}
_TABLE_OF_COLUMNS = every(
    record(profiles=list_of(record(traits=list_of(_TRAIT, "columns")))),
    rule("select the columns that it needs", _selects_needed_columns),
    rule("have a distribution for each column", _distributions_match_columns),
    rule("have keys for the estimator's categories", _keys_match_estimator),
    rule("name each column once, and once in each profile", _traits_match_columns),
)
_EMPTY_LIST = rule("be an empty list", lambda value: isinstance(value, list) and not value)
_TABLE_OF_VECTORS = record(
    estimator=_OF_ROWS, profiles=list_of(record(traits=_EMPTY_LIST)), distributions=_EMPTY_LIST
)


def _columns_or_vectors(table: dict[str, Any], sizes: Sizes) -> None:
    is_vectors = table["steps"][0]["kind"] == "vectors"
    (_TABLE_OF_VECTORS if is_vectors else _TABLE_OF_COLUMNS)(table, sizes)


_SOURCE = record(
    amounts=list_of(_AMOUNTS),
    dates=list_of(record(kind=one_of("dates"), name=_TEXT, format=_TEXT)),
    texts=list_of(_TEXT),
    encoding=nullable(_TEXT),
)
_QUERY = record(text=_TEXT, sources=_by_name(_SOURCE))


def _measures_match_source(per: dict[str, Any]) -> bool:
    amounts, dates = ({own["name"] for own in per["source"][kind]} for kind in ("amounts", "dates"))
    allowed = {"sum": amounts, "mean": amounts, "days": dates}
    return all(
        own["column"] in allowed.get(own["statistic"], [own["column"]]) for own in per["measures"]
    )


_STATISTIC = one_of("count", "sum", "mean", "days", "commonest", "first")
_PER = every(
    record(
        source=_SOURCE,
        measures=every(list_of(record(name=_TEXT, column=_TEXT, statistic=_STATISTIC)), _NOT_EMPTY),
        # In days since 1970: the years 1 to 9999.
        today=nullable(number(-719_162, 2_932_896)),
        clock=nullable(_TEXT),
        ignored=_by_name(_TEXT),
    ),
    rule("sum amounts, and count days since dates", _measures_match_source),
)
# The fit that takes them over checks their values.
_OPTIONS = optional(
    **dict.fromkeys(["method", "metric", "scale", "weight", "load"], nullable(_TEXT)),
    column_weights=nullable(_by_name(_ANY_NUMBER)),
)
_TABLE = every(
    record(
        estimator=depending_on("kind", _TABLE_ESTIMATORS),
        derivation=record(query=nullable(_QUERY), per=nullable(_PER)),
        steps=_steps,
        profiles=list_of(record(size=integer()), "clusters"),
        names=list_of(nullable(_TEXT), "clusters"),
        options=_OPTIONS,
        distributions=list_of(_DISTRIBUTION),
        stability=nullable(list_of(number(*_SHARE), "clusters")),
        rules=nullable(list_of(_RULE, "clusters")),
    ),
    _columns_or_vectors,
)
_MODEL = depending_on("kind", _ESTIMATORS | {"table": _TABLE})


def check_format(document: object) -> None:
    """Raises a ValueError that names the first field which breaks the format."""
    _MODEL(document, {})
