"""The terms in which a model file's fields are described.

A check takes a value and the sizes of the dimensions that are known so far. The first field with a
dimension sets its size, and later ones must agree.

Whatever a released version could write has to pass, so a range is only as narrow as a fit keeps it.
"""

import math
import reprlib
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

Sizes: TypeAlias = dict[str, int]
Check: TypeAlias = Callable[[Any, Sizes], None]


class Mismatch(ValueError):
    """A value is not what the format says."""

    def __init__(self, expected: str) -> None:
        self.expected, self.path = expected, ""

    def __str__(self) -> str:
        return f"model{self.path} must {self.expected}"


def rule(expected: str, holds: Callable[[Any], object]) -> Check:
    def check(value: Any, _: Sizes) -> None:
        if not holds(value):
            raise Mismatch(expected)

    return check


def every(*checks: Check) -> Check:
    def check(value: Any, sizes: Sizes) -> None:
        for each in checks:
            each(value, sizes)

    return check


def nullable(other: Check) -> Check:
    return lambda value, sizes: None if value is None else other(value, sizes)


def one_of(*choices: object) -> Check:
    return rule(
        f"be {' or '.join(map(repr, choices))}",
        lambda value: any(type(value) is type(each) and value == each for each in choices),
    )


def number(low: float = -math.inf, high: float = math.inf, *, nan: bool = False) -> Check:
    def check(value: Any, _: Sizes) -> None:
        if type(value) not in (int, float):
            raise Mismatch(f"be a number, not {reprlib.repr(value)}")
        if not (low <= float(value) <= high or (nan and math.isnan(value))):
            raise Mismatch(f"be from {low} to {high}, not {value}")

    return check


def integer(low: int = 0, high: int | str = 2**63) -> Check:
    """`high` may name a dimension."""

    def check(value: Any, sizes: Sizes) -> None:
        most = sizes[high] if isinstance(high, str) else high
        if type(value) is not int or not low <= value <= most:
            raise Mismatch(f"be an integer from {low} to {most}, not {reprlib.repr(value)}")

    return check


def size_of(dimension: str) -> Check:
    return every(integer(1), lambda value, sizes: _agree(dimension, value, sizes))


def array(dtype: type, *dimensions: str) -> Check:
    def check(value: Any, sizes: Sizes) -> None:
        if not isinstance(value, np.ndarray) or not issubclass(value.dtype.type, dtype):
            raise Mismatch(f"be an array of {dtype.__name__} values")
        if value.ndim != len(dimensions):
            raise Mismatch(f"have the shape ({', '.join(dimensions)}), not {value.shape}")
        for dimension, size in zip(dimensions, value.shape, strict=True):
            _agree(dimension, size, sizes)

    return check


def floats(*dimensions: str, within: tuple[float, float], nan: bool = False) -> Check:
    def holds(values: Any) -> bool:
        # These two skip NaN, and the others return it.
        least, most = (np.fmin, np.fmax) if nan else (np.minimum, np.maximum)
        return bool(
            within[0] <= least.reduce(values, None, initial=math.inf)
            and most.reduce(values, None, initial=-math.inf) <= within[1]
        )

    expected = f"hold numbers from {within[0]} to {within[1]}"
    return every(array(np.float64, *dimensions), rule(expected, holds))


def indices(dimension: str, *, into: str, low: int = 0) -> Check:
    def check(values: Any, sizes: Sizes) -> None:
        if values.size and not low <= int(values.min()) <= int(values.max()) < sizes[into]:
            raise Mismatch(f"hold integers from {low} to {sizes[into] - 1}")

    return every(array(np.integer, dimension), check)


def each(item: Check) -> Check:
    """For a list or an array. A dimension that the items introduce may differ between them."""

    def check(values: Iterable[Any], sizes: Sizes) -> None:
        for at, value in enumerate(values):
            _check_part(at, item, value, dict(sizes))

    return check


def list_of(item: Check, dimension: str | None = None) -> Check:
    def check(value: Any, sizes: Sizes) -> None:
        if not isinstance(value, list):
            raise Mismatch("be a list")
        if dimension is not None:
            _agree(dimension, len(value), sizes)

    return every(check, each(item))


def record(**fields: Check) -> Check:
    """The fields are checked in this order. Others are let through."""

    def check(value: Any, sizes: Sizes) -> None:
        if not isinstance(value, dict):
            raise Mismatch("be a record")
        for name, field in fields.items():
            if name not in value:
                raise Mismatch(f"have the field {name}")
            _check_part(name, field, value[name], sizes)

    return check


def optional(**fields: Check) -> Check:
    """A record that has all of these fields or none."""
    empty, full = record(), record(**fields)

    def check(value: Any, sizes: Sizes) -> None:
        empty(value, sizes)
        if fields.keys() & value.keys():
            full(value, sizes)

    return check


def depending_on(field: str, cases: Mapping[str, Check]) -> Check:
    """A record whose description follows from one field."""
    return every(
        record(**{field: one_of(*cases)}), lambda value, sizes: cases[value[field]](value, sizes)
    )


def _agree(dimension: str, size: int, sizes: Sizes) -> None:
    if sizes.setdefault(dimension, size) != size:
        raise Mismatch(f"have {sizes[dimension]} {dimension}, as other fields do, not {size}")


def _check_part(key: str | int, check: Check, value: Any, sizes: Sizes) -> None:
    try:
        check(value, sizes)
    except Mismatch as error:
        error.path = f".{key}{error.path}"
        raise


FINITE, MAGNITUDE = (-sys.float_info.max, sys.float_info.max), (0, sys.float_info.max)
# A quotient of sums may round to just above 1.
SHARE = (0, 1 + 1e-6)

NULL = one_of(None)
ANY_NUMBER = number(nan=True)
TEXT = rule("be text", lambda value: isinstance(value, str))
FLAG = rule("be true or false", lambda value: isinstance(value, bool))
NOT_EMPTY = rule("not be empty", len)
NOT_ALL_ZERO = rule("have a positive entry", np.any)
DISTINCT = rule("not repeat an entry", lambda values: len(set(values)) == len(values))


def is_hashable(value: object) -> bool:
    if isinstance(value, tuple):
        return all(map(is_hashable, value))
    return type(value).__hash__ is not None


NAME = rule("be hashable", is_hashable)
