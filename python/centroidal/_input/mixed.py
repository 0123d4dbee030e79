"""A table of numbers and categories, as the two arrays that the core reads."""

import datetime
import re
from collections.abc import Hashable, Iterable
from numbers import Number
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from centroidal._common.brief import brief
from centroidal._input import frames, vectors
from centroidal._input.advice import not_rows
from centroidal._input.arrays import Codes, Floats, as_matrix, check_shape, is_sparse, wrong_column
from centroidal._input.frames import Column
from centroidal._input.names import Names, check_count, comparable, matching, names_of
from centroidal._input.tensors import as_numpy, without_bfloat16, without_tensor

MISSING = np.uint32(2**32 - 1)
# Words are strays if there are this many times as many distinct texts.
_STRAY_SHARE = 10
# Up to this many whole numbers that are written as text are codes for categories. So are more
# than this many that count from 1.
_FEW_CODES, _MANY_CODES = 12, 200
# Money, percentages, groups of thousands, decimal commas and measures, but not codes such as 12A.
_AMOUNT = re.compile(r"[-+( ]*[^\w\s<>]?[-+ ]*[0-9][0-9.,' ]*([^\w\s+]| [^\W\d]{1,3})?\s*")
_PADDED = re.compile(r"0[0-9]+")


class Encoded(NamedTuple):
    numbers: Floats
    codes: Codes
    weights: Floats | None

    def has_values(self) -> NDArray[np.bool_]:
        """For each row, whether any of its values is known."""
        return np.asarray(~np.isnan(self.numbers).all(axis=1) | (self.codes != MISSING).any(axis=1))

    def of_rows(self, is_kept: NDArray[np.bool_]) -> "Encoded":
        if is_kept.all():
            return self
        weights = None if self.weights is None else self.weights[is_kept]
        return Encoded(self.numbers[is_kept], self.codes[is_kept], weights)


class Schema(NamedTuple):
    """What a fit learned of a table's columns."""

    names: Names
    is_categorical: list[bool]
    categories: list[list[Hashable]]
    """For each categorical column, in order of appearance."""

    def encoded_centers(self, centers: Any) -> Encoded:
        """``cluster_centers_``, which a user may have edited, as the core reads them."""
        rows, kinds = np.asarray(centers, object), np.array(self.is_categorical)
        if rows.ndim != 2 or rows.shape[1] != len(kinds):
            raise ValueError(
                f"cluster_centers_ has shape {rows.shape}; give each centre the {len(kinds)} "
                "columns of the fit"
            )
        codes = np.empty((len(rows), len(self.categories)), np.uint32)
        for at, known, out in zip(np.flatnonzero(kinds), self.categories, codes.T, strict=True):
            # A centre's category is a frequent one, and so comes early in the list.
            for center, category in enumerate(rows[:, at]):
                try:
                    out[center] = MISSING if frames.is_missing(category) else known.index(category)
                except ValueError:
                    raise ValueError(
                        f"cluster_centers_ holds {category!r} in column {self.keys[at]!r}; choose "
                        "from that column's categories_"
                    ) from None
        try:
            return Encoded(np.array(rows[:, ~kinds], np.float64, order="C"), codes, None)
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"cluster_centers_ must have numbers in the numeric columns ({error}); correct that"
            ) from error

    @property
    def keys(self) -> list[Hashable]:
        """What users call each column."""
        return list(range(len(self.is_categorical))) if self.names is None else self.names


def columns_of(X: Any) -> tuple[list[Column], Names]:
    if is_sparse(X):
        raise TypeError("X is sparse, which MixedKMeans does not support; pass X.toarray()")
    if isinstance(X, np.ma.MaskedArray):
        X = np.where(np.ma.getmaskarray(X), np.nan if X.dtype.kind in "iuf" else None, X.data)  # type: ignore[arg-type]
    if vectors.lists_in(X) is not None:
        X = as_matrix(X)
    if (columns := frames.columns_of(X)) is not None:
        check_shape((len(X), len(columns)), "X")
        return columns, names_of(X)
    # NumPy would turn a list's numbers into text if one entry were text.
    is_list = isinstance(X := without_tensor(X), list | tuple)
    array = np.asarray(X, object) if is_list else without_bfloat16(as_numpy(X, "X"))
    if array.ndim != 2:
        raise not_rows(X, array, "X")
    check_shape(array.shape, "X")
    if array.dtype.kind == "c":
        raise ValueError("Complex data not supported in X; convert it to real numbers")
    names = names_of(X)
    return list(map(Column, array.T, names or range(array.shape[1]))), names


def learn(X: Any, categorical: Any) -> tuple[Schema, Floats, Codes]:
    columns, names = columns_of(X)
    if names is not None and len(set(map(comparable, names))) < len(names):
        raise ValueError(f"the columns of X, {brief(names)}, repeat a name; give each its own")
    schema = Schema(names, [False] * len(columns), [])
    named = _named(categorical, schema.keys)
    for at, column in enumerate(columns):
        schema.is_categorical[at] = at in named or _holds_categories(column)
    return schema, *_encode(columns, schema, is_learning=True)


def encode(X: Any, schema: Schema) -> tuple[Floats, Codes]:
    """A category that the schema lacks counts as missing."""
    columns, names = columns_of(X)
    if (positions := matching(names, schema.names, "X")) is not None:
        columns = [columns[at] for at in positions]
    check_count(len(columns), len(schema.is_categorical), "MixedKMeans")
    return _encode(columns, schema, is_learning=False)


def _encode(columns: list[Column], schema: Schema, is_learning: bool) -> tuple[Floats, Codes]:
    rows, count = len(columns[0].values), sum(schema.is_categorical)
    numbers, codes = np.empty((rows, len(columns) - count)), np.empty((rows, count), np.uint32)
    numeric, categorical = iter(numbers.T), enumerate(codes.T)
    for column, key, is_categorical in zip(
        columns, schema.keys, schema.is_categorical, strict=True
    ):
        if not is_categorical:
            next(numeric)[:] = _numbers(column)
            continue
        (at, out), (positions, distinct) = next(categorical), _factorise(column)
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
            f"categorical names {brief(unknown)}, which X lacks; choose from {brief(keys)}, "
            "or pass 'auto' or 'all'"
        )
    if len(set(wanted)) < len(wanted):
        raise ValueError(f"categorical repeats a column in {wanted}; for a mask, pass booleans")
    return {places[each] for each in wanted}


def _factorise(column: Column) -> frames.Factors:
    try:
        return column.factorise()
    except TypeError as error:
        raise TypeError(
            f"X has an entry in column {column.name!r} that is no category ({error}); "
            "each argument must be a string or a number"
        ) from error


def _holds_categories(column: Column) -> bool:
    if column.kind == "nested":
        raise wrong_column("X", column, "drop that column, or give each of its parts its own")
    if column.kind in ("number", "boolean", "category"):
        return column.kind != "number"
    distinct = [] if column.kind == "time" else _factorise(column)[1]
    moments = datetime.date | datetime.time | datetime.timedelta
    if column.kind == "time" or any(isinstance(each, moments) for each in distinct):
        raise TypeError(
            f"X has dates or times in column {column.name!r}; convert them to numbers, "
            "or name the column in categorical"
        )
    words = [each for each in distinct if not _is_number(each)]
    is_text = all(isinstance(each, str | bytes) for each in distinct)
    # A reader leaves all of a column as text if one cell is no number.
    is_spoilt = len(distinct) > _STRAY_SHARE * len(words) if is_text else len(words) < len(distinct)
    if words and is_spoilt:
        raise ValueError(
            f"X has both numbers and {words[0]!r} in column {column.name!r}; correct that entry, "
            "or name the column in categorical"
        )
    # An array that holds any text holds its numbers as text too.
    is_text_array = type(column) is Column and column.dtype.kind in "SU"
    if not distinct or not is_text or (is_text_array and not words):
        return bool(words)
    return _texts_are_categories(column, distinct, has_words=bool(words))


def _texts_are_categories(column: Column, texts: list[Any], has_words: bool) -> bool:
    """Text with fractions is amounts, and a few whole numbers are codes. Many could be either."""
    if not has_words and any(float(text) % 1 > 0 for text in texts):
        return False
    texts = list(map(str, texts))
    is_numeric = not has_words or 2 * sum(map(bool, map(_AMOUNT.fullmatch, texts))) > len(texts)
    is_few = len(texts) <= min(_FEW_CODES, max(3, len(column.values) // 2))
    is_counter = {*map(str, range(1, len(texts)))} <= {*texts} and len(texts) > _MANY_CODES
    if is_numeric and not (is_few or is_counter or any(map(_PADDED.fullmatch, texts))):
        raise ValueError(
            f"X has numbers as text, such as {texts[0]!r}, in column {column.name!r}; convert "
            "them to numbers if they are amounts, or name the column in categorical"
        )
    return True


def _is_number(entry: Any) -> bool:
    if not isinstance(entry, str | bytes):
        return isinstance(entry, Number) and not isinstance(entry, bool)
    try:
        float(entry)
    except ValueError:
        return False
    return True


def _numbers(column: Column) -> Floats:
    if column.kind in ("time", "nested"):
        raise wrong_column("X", column, "pass numbers there, as at fit")
    try:
        if column.kind == "number":
            values = np.asarray(column.numbers(), np.float64)
        else:
            positions, distinct = column.factorise()
            values = np.array([*distinct, np.nan], np.float64)[positions]
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"X must have numbers in column {column.name!r} ({error}); correct that entry"
        ) from error
    if (too_large := np.abs(values) > 1e290).any():
        row = int(too_large.argmax())
        raise ValueError(
            f"X holds {values[row]} at row {row} (counted from 0) of column {column.name!r}, "
            "beyond the limit of ±1e290; fill in a finite number, or NaN for a missing value"
        )
    return np.asarray(values)
