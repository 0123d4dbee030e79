"""A table of numbers and categories, as the two arrays that the core reads."""

import datetime
import sys
from collections.abc import Hashable, Iterable
from numbers import Number
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from centroidal._arrays import Floats, check_shape, is_sparse
from centroidal._columns import Names, names_of
from centroidal._labels import is_missing
from centroidal._space import Codes

MISSING = np.uint32(2**32 - 1)
# Words are strays if there are this many times as many distinct texts.
_STRAY_SHARE = 10


class Encoded(NamedTuple):
    numbers: Floats
    codes: Codes
    weights: Floats | None


class Schema(NamedTuple):
    """What a fit learned of a table's columns."""

    names: Names
    is_categorical: list[bool]
    categories: list[list[Hashable]]
    """For each categorical column, in order of appearance."""

    @property
    def keys(self) -> list[Hashable]:
        """What users call each column."""
        return list(range(len(self.is_categorical))) if self.names is None else self.names


def columns_of(X: Any) -> tuple[list[Any], Names]:
    """Each column as an array or a series."""
    if is_sparse(X):
        raise TypeError("X is sparse, which MixedKMeans does not support; pass X.toarray()")
    if isinstance(X, np.ma.MaskedArray):
        X = np.where(np.ma.getmaskarray(X), np.nan if X.dtype.kind in "iuf" else None, X.data)  # type: ignore[arg-type]
    if hasattr(X, "iloc") and X.ndim == 2:
        check_shape(X.shape, "X")
        return [X.iloc[:, at] for at in range(X.shape[1])], names_of(X)
    if hasattr(X, "get_columns"):
        check_shape(X.shape, "X")
        return X.get_columns(), names_of(X)
    # NumPy would turn a list's numbers into text if one entry were text.
    array = np.asarray(X, dtype=object if isinstance(X, list | tuple) else None)
    check_shape(array.shape, "X")
    if array.dtype.kind == "c":
        raise ValueError("Complex data not supported in X; convert it to real numbers")
    return list(array.T), names_of(X)


def learn(X: Any, categorical: Any) -> tuple[Schema, Floats, Codes]:
    columns, names = columns_of(X)
    if names is not None and len(set(names)) < len(names):
        raise ValueError(f"the columns of X, {names}, repeat a name; give each its own")
    schema = Schema(names, [False] * len(columns), [])
    named = _named(categorical, schema.keys)
    for at, (column, key) in enumerate(zip(columns, schema.keys, strict=True)):
        schema.is_categorical[at] = at in named or _holds_categories(column, key)
    return schema, *_encode(columns, schema, is_learning=True)


def encode(X: Any, schema: Schema) -> tuple[Floats, Codes]:
    """A category that the schema lacks counts as missing."""
    columns, names = columns_of(X)
    if names is not None and schema.names is not None and names != schema.names:
        if set(names) != set(schema.names) or not len(set(names)) == len(names) == len(
            schema.names
        ):
            raise ValueError(
                f"the columns of X, {names}, differ from those given to fit, {schema.names}; "
                "pass the same columns, in any order"
            )
        columns = [columns[names.index(name)] for name in schema.names]
    if len(columns) != len(schema.is_categorical):
        raise ValueError(
            f"X has {len(columns)} features, but MixedKMeans is expecting "
            f"{len(schema.is_categorical)} features as input; pass the columns given to fit"
        )
    return _encode(columns, schema, is_learning=False)


def factorise(column: Any) -> tuple[NDArray[np.intp], list[Hashable]]:
    """Each entry's position among the distinct ones, in order of appearance; -1 for a gap."""
    if hasattr(column, "iloc"):
        positions, distinct = sys.modules["pandas"].factorize(column)
        return positions, distinct.tolist()
    if isinstance(column, np.ndarray) and column.dtype.kind in "biuf":
        values, firsts, inverse = np.unique(column, return_index=True, return_inverse=True)
        order = np.argsort(firsts[values == values])
        return np.append(np.argsort(order), -1)[inverse], values[order].tolist()
    entries = _entries(column)
    found = [entry for entry in dict.fromkeys(entries) if not is_missing(entry)]
    place = dict.fromkeys(entries, -1) | dict(zip(found, range(len(found)), strict=True))
    return np.fromiter(map(place.__getitem__, entries), np.intp, len(entries)), found


def _entries(column: Any) -> list[Any]:
    entries: list[Any] = (
        column.to_list() if hasattr(column, "to_list") else np.asarray(column, object).tolist()
    )
    return entries


def _encode(columns: list[Any], schema: Schema, is_learning: bool) -> tuple[Floats, Codes]:
    rows, count = len(columns[0]), sum(schema.is_categorical)
    numbers, codes = np.empty((rows, len(columns) - count)), np.empty((rows, count), np.uint32)
    numeric, categorical = iter(numbers.T), enumerate(codes.T)
    for column, key, is_categorical in zip(
        columns, schema.keys, schema.is_categorical, strict=True
    ):
        if not is_categorical:
            next(numeric)[:] = _numbers(column, key)
            continue
        (at, out), (positions, distinct) = next(categorical), factorise(column)
        if is_learning:
            schema.categories.append(distinct)
        code_of = {category: code for code, category in enumerate(schema.categories[at])}
        found = [code_of.get(each, MISSING) for each in distinct]
        if set(found) == {MISSING} and (same := set(map(str, distinct)) & set(map(str, code_of))):
            raise TypeError(
                f"column {key!r} has the category {min(same)} in another type than at fit; "
                f"convert the column to {type(next(iter(code_of))).__name__}"
            )
        out[:] = np.array([*found, MISSING], np.uint32)[positions]
    return numbers, codes


def _named(categorical: Any, keys: list[Hashable]) -> set[int]:
    if categorical is None or (isinstance(categorical, str) and categorical == "auto"):
        return set()
    if isinstance(categorical, str) and categorical == "all" and "all" not in keys:
        return set(range(len(keys)))
    wanted = (
        list(categorical)
        if isinstance(categorical, Iterable) and not isinstance(categorical, str)
        else [categorical]
    )
    if len(wanted) == len(keys) and all(isinstance(each, bool | np.bool_) for each in wanted):
        return set(np.flatnonzero(wanted).tolist())
    places = dict(zip(range(len(keys)), range(len(keys)), strict=True)) | {
        key: at for at, key in enumerate(keys)
    }
    if unknown := [each for each in wanted if each not in places or isinstance(each, bool)]:
        raise ValueError(
            f"categorical names {unknown}, which X lacks; choose from {keys}, "
            "or pass 'auto' or 'all'"
        )
    if len(set(wanted)) < len(wanted):
        raise ValueError(f"categorical repeats a column in {wanted}; for a mask, pass booleans")
    return {places[each] for each in wanted}


def _kind(column: Any) -> str:
    """NumPy's letter for the type of a column, or "C" for categories."""
    dtype = column.dtype
    if str(dtype).lower().startswith(("categor", "enum", "bool")):
        return "C"
    if hasattr(dtype, "is_numeric"):
        return "f" if dtype.is_numeric() else "M" if dtype.is_temporal() else "O"
    return str(dtype.kind)


def _holds_categories(column: Any, key: Hashable) -> bool:
    kind = _kind(column)
    if kind in "iufC":
        return kind == "C"
    try:
        distinct = factorise(column)[1]
    except TypeError as error:
        raise TypeError(
            f"X has an entry in column {key!r} that is no category ({error}); "
            "each argument must be a string or a number"
        ) from error
    if kind in "mM" or any(
        isinstance(each, datetime.date | datetime.timedelta) for each in distinct
    ):
        raise TypeError(
            f"X has dates or times in column {key!r}; convert them to numbers, "
            "or name the column in categorical"
        )
    words = [each for each in distinct if not _is_number(each)]
    is_text = all(isinstance(each, str | bytes) for each in distinct)
    # A reader leaves all of a column as text if one cell is no number.
    is_spoilt = len(distinct) > _STRAY_SHARE * len(words) if is_text else len(words) < len(distinct)
    if words and is_spoilt:
        raise ValueError(
            f"X has both numbers and {words[0]!r} in column {key!r}; correct that entry, or name "
            "the column in categorical"
        )
    # An array that holds any text holds its numbers as text too.
    return bool(words) or (is_text and not (isinstance(column, np.ndarray) and kind in "SU"))


def _is_number(entry: Any) -> bool:
    if not isinstance(entry, str | bytes):
        return isinstance(entry, Number) and not isinstance(entry, bool)
    try:
        float(entry)
    except ValueError:
        return False
    return True


def _numbers(column: Any, key: Hashable) -> Floats:
    try:
        if _kind(column) not in "iuf":
            positions, distinct = factorise(column)
            values = np.array([*distinct, np.nan], np.float64)[positions]
        elif hasattr(column, "iloc"):
            values = column.to_numpy(np.float64, na_value=np.nan)
        else:
            values = np.asarray(
                column.cast(float) if hasattr(column, "cast") else column, np.float64
            )
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"X must have numbers in column {key!r} ({error}); correct that entry"
        ) from error
    if (too_large := np.abs(values) > 1e290).any():
        row = int(too_large.argmax())
        raise ValueError(
            f"X holds {values[row]} at row {row} (counted from 0) of column {key!r}, beyond the "
            "limit of ±1e290; fill in a finite number, or NaN for a gap"
        )
    return np.asarray(values)
