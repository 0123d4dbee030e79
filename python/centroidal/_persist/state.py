"""How an estimator declares its saved fields, and the fields that several have."""

import functools
import sys
from typing import Any

import numpy as np

from centroidal._common.metrics import RECORDS, MetricRecord, record_of
from centroidal._input.places import DEGREES
from centroidal._persist.checks import (
    ANY_NUMBER,
    FINITE,
    FLAG,
    MAGNITUDE,
    NAME,
    NOT_ALL_ZERO,
    NOT_EMPTY,
    NULL,
    Check,
    array,
    depending_on,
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

LARGEST_VALUE = 1e290
"""The core takes no row or centre beyond this."""

COLUMNS = {"n_features": size_of("features"), "columns": nullable(list_of(NAME, "features"))}
SCALE = floats("features", within=(sys.float_info.min, sys.float_info.max))
RESULTS = record(
    labels=indices("rows", into="clusters", low=-1),
    inertia=ANY_NUMBER,
    log_inertia=ANY_NUMBER,
    n_iter=integer(),
    occupied_clusters=integer(0, "clusters"),
)


_ATTRIBUTES = {
    "cluster_centers": "cluster_centers_",
    "labels": "labels_",
    "inertia": "inertia_",
    "log_inertia": "_log_inertia",
    "n_iter": "n_iter_",
    "occupied_clusters": "_occupied",
    "scale": "scale_",
    "was_float32": "_was_float32",
    "was_sparse": "_was_sparse",
}


class Saved:
    """An estimator's kind in a model file, and its fields.

    `state` checks the fields that `_state` builds, and those that all estimators have. Each keyword
    is one more field: its attribute and its check, or the attribute alone if `state` checks it.
    """

    def __init__(self, kind: str, state: Check, /, **fields: tuple[str, Check] | str) -> None:
        own = {
            name: field if isinstance(field, str) else field[0] for name, field in fields.items()
        }
        checks = {name: field[1] for name, field in fields.items() if not isinstance(field, str)}
        self.kind, self.attributes = kind, own | _ATTRIBUTES
        self.state = every(state, record(**checks))


def _offsets(state: dict[str, Any]) -> Any:
    centers, origin = state["cluster_centers"], state["origin"]
    return centers if origin is None else centers - origin


def _centers_are_in_range(state: dict[str, Any]) -> bool:
    offsets = _offsets(state)
    return float(offsets.min()) >= -LARGEST_VALUE and float(offsets.max()) <= LARGEST_VALUE


def _centers_have_directions(state: dict[str, Any]) -> bool:
    counted = True if state["factors"] is None else state["factors"] > 0
    return bool(_offsets(state).any(axis=1, where=counted).all())


def _under(metric: MetricRecord) -> Check:
    p = number(1) if metric.reads_p else ANY_NUMBER
    if metric.of_directions:
        return every(
            record(p=p, origin=nullable(floats("features", within=FINITE))),
            rule("have no centre of zeros, which lacks a direction", _centers_have_directions),
        )
    if metric.of_places:
        return every(
            record(p=p, origin=NULL, factors=NULL, n_features=one_of(2)),
            rule(
                "have centres within ±90 and ±180 degrees",
                lambda state: (np.abs(state["cluster_centers"]) <= DEGREES).all(),
            ),
        )
    return record(p=p, origin=NULL)


@functools.cache
def vector_state(*metrics: str) -> Check:
    """Centres that are vectors, under one of these metrics, or by default any of the core's."""
    return every(
        record(
            # Users may assign centres of their own, in any type of number.
            cluster_centers=every(array(np.number, "clusters", "features"), NOT_EMPTY),
            **COLUMNS,
            scale=nullable(SCALE),
            factors=nullable(every(floats("features", within=MAGNITUDE), NOT_ALL_ZERO)),
        ),
        optional(was_float32=FLAG, was_sparse=FLAG),
        depending_on("metric", {name: _under(record_of(name)) for name in metrics or RECORDS}),
        rule(f"have centres within ±{LARGEST_VALUE}", _centers_are_in_range),
        RESULTS,
    )
