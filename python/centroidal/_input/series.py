"""Time series in the layouts of tslearn, aeon and sktime."""

from collections.abc import Iterable
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from centroidal._common.brief import brief
from centroidal._input.arrays import Floats, as_matrix
from centroidal._input.names import Names, in_order, names_of
from centroidal._input.tensors import without_tensor

Layout: TypeAlias = Literal["auto", "channels_last", "channels_first"]


def as_series(items: Iterable[Any], names: Names = None) -> list[Any]:
    """Each series as an array of its own type. A frame's columns are put in the order `names`."""
    return [
        in_order(as_matrix(item), names_of(item), names, "a series")
        if hasattr(item, "columns")
        else without_tensor(item)
        for item in items
    ]


def as_floats(series: Iterable[Any]) -> list[Floats]:
    try:
        return [np.ma.filled(np.asanyarray(each, np.float64), np.nan) for each in series]
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"X must hold series of numbers ({error}); pass a list of arrays"
        ) from error


def has_channels_first(items: list[Any], layout: object = "auto") -> bool:
    """Whether each series is channels by steps. A guess needs evidence, or it warps nothing."""
    if layout not in get_args(Layout):
        raise ValueError(f"layout={brief(layout)} is not valid; pass one of {get_args(Layout)}")
    if hasattr(items[0], "columns"):
        if layout == "channels_first":
            raise ValueError("a data frame has a column for each channel; leave layout out")
        return False
    if layout != "auto" or as_floats(as_series(items[:1]))[0].ndim != 2:
        return layout == "channels_first"
    shapes = {each.shape for each in as_floats(as_series(items)) if each.ndim == 2}
    firsts, seconds = ({shape[axis] for shape in shapes} for axis in (0, 1))
    # The channels are the same in every series, and only the steps may differ.
    if len(firsts) != 1 or len(seconds) != 1:
        return len(firsts) == 1 and bool(max(firsts) < max(seconds))
    ((first, second),) = shapes
    if 1 < first < second:
        raise ValueError(
            f"each series of X has the shape ({first}, {second}), which may be {first} channels of "
            f"{second} steps, as in aeon and sktime, or {first} steps of {second} channels, as in "
            "tslearn; pass layout='channels_first' or 'channels_last' to KMedoids, and that model "
            "as the metric of a score"
        )
    return bool(first < second)


def unpadded(series: Any) -> Any:
    """A series with its steps first, less those at its end in which every value is missing."""
    (values,) = as_floats([series])
    known = np.flatnonzero(~np.isnan(values).all(axis=tuple(range(1, values.ndim))))
    return series[: known[-1] + 1] if len(known) else series
