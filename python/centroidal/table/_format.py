"""A saved table model: each field's type, shape and range, and how the fields must agree."""

import itertools
import math
import re
from typing import Any

import numpy as np

from centroidal._persist.checks import (
    ANY_NUMBER,
    DISTINCT,
    FINITE,
    FLAG,
    MAGNITUDE,
    NOT_EMPTY,
    SHARE,
    TEXT,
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
from centroidal._persist.format import estimator_checks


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
    name=TEXT,
    unit=TEXT,
    thousands=one_of("", ".", ",", ".,"),
    is_whole=FLAG,
    fraction_limit=number(*MAGNITUDE),
    holds_fractions=FLAG,
    is_flag=FLAG,
    missing_codes=list_of(number(nan=True)),
    strays=list_of(TEXT),
    least=ANY_NUMBER,
    largest=ANY_NUMBER,
)
_CATEGORIES = record(
    name=TEXT,
    keys=every(list_of(TEXT, "categories"), DISTINCT),
    labels=list_of(TEXT, "categories"),
    spellings=list_of(list_of(TEXT), "categories"),
)
_READER = record(ignored=_by_name(TEXT), demands=_by_name(_AMOUNTS))
_FENCES = record(
    lows=floats("columns", within=FINITE),
    highs=floats("columns", within=FINITE),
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
            needed=every(list_of(integer(), "features"), DISTINCT),
            totals=record(
                column=nullable(TEXT), names=list_of(TEXT), unnamed=list_of(_by_name(ANY_NUMBER))
            ),
            encoding=nullable(TEXT),
            titles=_by_name(TEXT),
        ),
    ),
    "vectors": every(_READER, record(name=TEXT, length=size_of("features"))),
    "places": record(names=list_of(TEXT, "columns")),
    "logarithms": record(units=floats("columns", within=MAGNITUDE)),
    "fences": _FENCES,
    "circle": _FENCES,
    "clipping": record(
        **dict.fromkeys(["lows", "highs"], floats("columns", within=(-math.inf, math.inf)))
    ),
    "selection": record(used=indices("features", into="columns")),
    "clusters": record(
        numbering=nullable(every(indices("clusters", into="clusters"), DISTINCT)),
        medians=nullable(floats("features", within=FINITE)),
    ),
}
_ORDER = re.compile(
    "(vectors |columns (places (circle )?"
    "|(logarithms )?(fences )?(clipping )?(selection )?))clusters"
)


def _steps(steps: list[dict[str, Any]], sizes: Sizes) -> None:
    """Unlike the items of other lists, they share their dimensions."""
    list_of(record(kind=TEXT))(steps, sizes)
    rule("be in order", lambda _: _ORDER.fullmatch(" ".join(step["kind"] for step in steps)))(
        steps, sizes
    )
    record(**dict.fromkeys(map(str, range(len(steps))), depending_on("kind", _STEPS)))(
        {str(at): step for at, step in enumerate(steps)}, sizes
    )


_MEAN = record(
    column=TEXT,
    value=nullable(ANY_NUMBER),
    overall=ANY_NUMBER,
    difference=ANY_NUMBER,
    category=nullable(TEXT),
    unit=TEXT,
    spread=number(*MAGNITUDE),
)
_QUANTILES = dict.fromkeys(["median", "low", "high", "overall_median"], nullable(number(*FINITE)))
_TRAIT = every(
    _MEAN,
    optional(**_QUANTILES, follows=nullable(TEXT)),
    optional(rows=nullable(integer()), share_of_sum=nullable(number(*SHARE))),
)
_DISTRIBUTION = record(marks=floats("marks", within=FINITE), counts=array(np.integer, "counts"))
_CONDITION = record(column=TEXT, operator=one_of(">", "<=", "in", "not in"), unit=TEXT)
_RULE = record(
    text=TEXT, precision=number(*SHARE), recall=number(*SHARE), conditions=list_of(_CONDITION)
)
_OF_ROWS = record(state=record(cluster_centers=array(np.float64, "clusters", "features")))
_TABLE_ESTIMATORS = {
    kind: estimator if kind == "mixed-k-means" else every(estimator, _OF_ROWS)
    for kind, estimator in estimator_checks().items()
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
    dates=list_of(record(kind=one_of("dates"), name=TEXT, format=TEXT)),
    texts=list_of(TEXT),
    encoding=nullable(TEXT),
)
_QUERY = record(text=TEXT, sources=_by_name(_SOURCE))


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
        measures=every(list_of(record(name=TEXT, column=TEXT, statistic=_STATISTIC)), NOT_EMPTY),
        # In days since 1970: the years 1 to 9999.
        today=nullable(number(-719_162, 2_932_896)),
        clock=nullable(TEXT),
        ignored=_by_name(TEXT),
    ),
    rule("sum amounts, and count days since dates", _measures_match_source),
)
# The fit that takes them over checks their values.
_OPTIONS = optional(
    **dict.fromkeys(["method", "metric", "scale", "weight", "load"], nullable(TEXT)),
    column_weights=nullable(_by_name(ANY_NUMBER)),
)
_TABLE = every(
    record(
        estimator=depending_on("kind", _TABLE_ESTIMATORS),
        derivation=record(query=nullable(_QUERY), per=nullable(_PER)),
        steps=_steps,
        profiles=list_of(record(size=integer()), "clusters"),
        names=list_of(nullable(TEXT), "clusters"),
        options=_OPTIONS,
        distributions=list_of(_DISTRIBUTION),
        stability=nullable(list_of(number(*SHARE), "clusters")),
        rules=nullable(list_of(_RULE, "clusters")),
    ),
    _columns_or_vectors,
)


def check_table(document: object) -> None:
    """Raises a ValueError that names the first field which breaks the format."""
    _TABLE(document, {})
