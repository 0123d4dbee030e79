"""pandas, polars and Arrow tables as columns of one kind. None of those libraries is imported."""

import json
import re
import sys
from collections.abc import Hashable
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Kind: TypeAlias = Literal["number", "boolean", "category", "time", "nested", "objects"]
"""Text is among the objects, of which only the values tell more."""
Factors: TypeAlias = tuple[NDArray[np.intp], list[Any]]

_NUMPY_KINDS: dict[str, Kind] = {"i": "number", "u": "number", "f": "number", "b": "boolean"}
_NUMPY_KINDS |= {"m": "time", "M": "time"}
_UNNAMED_INDEX = re.compile(r"__index_level_[0-9]+__")


class Column:
    """One column of a NumPy array. Each library overrides what it does otherwise."""

    def __init__(self, values: Any, name: Hashable = None) -> None:
        self.values, self.name = values, name

    @property
    def dtype(self) -> Any:
        return self.values.dtype

    @property
    def kind(self) -> Kind:
        return _NUMPY_KINDS.get(self.dtype.kind, "objects")

    @property
    def is_float32(self) -> bool:
        return str(self.dtype).lower() in ("float32", "float")

    def numbers(self) -> NDArray[Any]:
        """For numbers and booleans. A missing value is NaN."""
        return np.asarray(self.values)

    def objects(self) -> list[Any]:
        entries: list[Any] = np.asarray(self.values, object).tolist()
        return entries

    def factorise(self) -> Factors:
        """Each entry's position among the distinct ones, in order of appearance; -1 if missing."""
        positions, distinct = self._factors()
        is_known = np.array([not is_missing(entry) for entry in distinct] + [False])
        renumbered = np.where(is_known, np.cumsum(is_known) - 1, -1)
        return renumbered[positions], [distinct[at] for at in np.flatnonzero(is_known)]

    def _factors(self) -> Factors:
        if isinstance(self.values, np.ndarray) and self.kind in ("number", "boolean"):
            values, firsts, inverse = np.unique(self.values, True, True)
            order = np.argsort(firsts)
            return np.argsort(order)[inverse], values[order].tolist()
        entries = self.objects()
        place = {entry: at for at, entry in enumerate(dict.fromkeys(entries))}
        return np.fromiter(map(place.__getitem__, entries), np.intp, len(entries)), list(place)


class PandasColumn(Column):
    @property
    def kind(self) -> Kind:
        name = self.dtype.name
        return "category" if name == "category" else "time" if "period" in name else super().kind

    def numbers(self) -> NDArray[Any]:
        if isinstance(self.dtype, np.dtype):
            return super().numbers()
        return np.asarray(self.values.to_numpy(np.float64, na_value=np.nan))

    def objects(self) -> list[Any]:
        return list(self.values.astype(object).where(self.values.notna(), None))

    def _factors(self) -> Factors:
        positions, distinct = self.values.factorize()
        return positions, distinct.tolist()


class PolarsColumn(Column):
    @property
    def kind(self) -> Kind:
        polars, dtype = sys.modules["polars"], self.dtype
        if dtype.is_numeric() or dtype == polars.Null:
            return "number"
        if dtype in (polars.Boolean, polars.Categorical, polars.Enum):
            return "boolean" if dtype == polars.Boolean else "category"
        return "time" if dtype.is_temporal() else "nested" if dtype.is_nested() else "objects"

    def numbers(self) -> NDArray[Any]:
        return np.asarray(self.values.cast(float).to_numpy())

    def objects(self) -> list[Any]:
        return list(self.values.to_list())

    def _factors(self) -> Factors:
        if self.kind != "category" and self.dtype != sys.modules["polars"].String:
            return super()._factors()
        texts = self.values.cast(str)
        distinct = texts.drop_nulls().unique(maintain_order=True)
        codes = texts.cast(sys.modules["polars"].Enum(distinct)).to_physical()
        return codes.cast(int).fill_null(-1).to_numpy(), distinct.to_list()


class ArrowColumn(Column):
    @property
    def dtype(self) -> Any:
        return self.values.type

    @property
    def kind(self) -> Kind:
        types = sys.modules["pyarrow"].types
        tests: dict[Kind, list[Any]] = {
            "number": [types.is_integer, types.is_floating, types.is_decimal, types.is_null],
            "boolean": [types.is_boolean],
            "category": [types.is_dictionary],
            "time": [types.is_temporal, lambda dtype: "pandas.period" in str(dtype)],
            "nested": [types.is_nested],
        }
        fitting = (kind for kind in tests if any(test(self.dtype) for test in tests[kind]))
        return next(fitting, "objects")

    def numbers(self) -> NDArray[Any]:
        # Only by way of its digits is a decimal rounded to the nearest float.
        is_decimal = sys.modules["pyarrow"].types.is_decimal(self.dtype)
        values = self.values.cast("string") if is_decimal else self.values
        return np.asarray(values.cast("float64", safe=False))

    def objects(self) -> list[Any]:
        return list(self.values.to_pylist())

    def _factors(self) -> Factors:
        if self.kind != "category" and str(self.dtype) not in ("string", "large_string"):
            return super()._factors()
        # Arrow cannot join every kind of dictionary, so each chunk is read with its own.
        place: dict[Any, int] = {}
        parts = [np.empty(0, np.intp)]
        for chunk in self.values.dictionary_encode().chunks:
            positions, codes = Column(np.asarray(chunk.indices.cast("float64"))).factorise()
            # Nor can it take from the views in which polars holds text.
            is_view = str(chunk.dictionary.type) == "string_view"
            dictionary = chunk.dictionary.cast("large_string") if is_view else chunk.dictionary
            levels = dictionary.take(np.array(codes, np.intp)).to_pylist()
            # An interval comes as a dict of its ends.
            levels = (tuple(each.values()) if type(each) is dict else each for each in levels)
            known = [place.setdefault(level, len(place)) for level in levels]
            parts.append(np.array([*known, -1], np.intp)[positions])
        return np.concatenate(parts), list(place)


def is_instance(data: object, module: str, *kinds: str) -> bool:
    """Whether `data` is of a type from another library, without importing that library."""
    library = sys.modules.get(module)
    return any(isinstance(data, getattr(library, kind, ())) for kind in kinds)


def is_missing(entry: Any) -> bool:
    # Of NaN, NaT and pandas' NA, none equals itself.
    same = entry == entry
    return entry is None or not (same is True or same is np.True_)


def column_of(values: Any, name: Hashable = None) -> Column:
    """A series of any library, an array or a list."""
    if is_instance(values, "pandas", "Series"):
        if not is_instance(values.dtype, "pandas", "ArrowDtype"):
            return PandasColumn(values, name)
        values = values.array.__arrow_array__()
    if is_instance(values, "pyarrow", "Array"):
        values = sys.modules["pyarrow"].chunked_array([values])
    if is_instance(values, "pyarrow", "ChunkedArray"):
        return ArrowColumn(values, name)
    if is_instance(values, "polars", "Series"):
        return PolarsColumn(values, name)
    return Column(values if isinstance(values, np.ndarray) else np.asarray(values, object), name)


def is_frame(data: object) -> bool:
    return is_instance(data, "pandas", "DataFrame") or _stores_index(data)


def columns_of(frame: Any) -> list[Column] | None:
    """A frame's columns without its index, or None for what is no frame."""
    if is_instance(frame, "pandas", "DataFrame"):
        return [column_of(values, name) for name, values in frame.items()]
    return _stored_columns(frame, of_index=False) if _stores_index(frame) else None


def index_of(frame: Any) -> list[Column]:
    """The levels of a pandas index that have names, or all that another table has stored."""
    if not is_instance(frame, "pandas", "DataFrame"):
        return _stored_columns(frame, of_index=True) if _stores_index(frame) else []
    levels = [(at, name) for at, name in enumerate(frame.index.names) if name is not None]
    return [column_of(frame.index.get_level_values(at).to_series(), name) for at, name in levels]


def names_of(data: Any) -> list[Hashable] | None:
    """The names of the columns of a frame, a lazy one included."""
    # Where there are `column_names`, `columns` are the values themselves.
    has_names = hasattr(type(data), "column_names")
    names = getattr(data, "column_names" if has_names else "columns", None)
    if names is not None and _stores_index(data):
        index = stored_index(names, pandas_metadata(data))
        return [name for name in names if name not in index]
    return None if names is None else names.tolist() if hasattr(names, "tolist") else list(names)


def uniform_numbers(frame: Any) -> NDArray[Any] | None:
    """The values of a frame that its library turns into a matrix at once, if it is such a one."""
    if is_instance(frame, "pandas", "DataFrame"):
        dtypes = set(frame.dtypes.to_numpy())
        if all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in dtypes):
            return np.asarray(frame.to_numpy(None if len(dtypes) == 1 else np.float64))
    elif is_instance(frame, "polars", "DataFrame"):
        polars = sys.modules["polars"]
        is_uniform = set(frame.dtypes) in ({polars.Float32}, {polars.Float64})
        if is_uniform and not stored_index(frame.columns, None):
            return np.asarray(frame.to_numpy(order="c"))
    return None


def stored_index(names: list[str], metadata: bytes | None) -> set[str]:
    """The columns of an Arrow or Parquet table in which pandas has stored its index."""
    listed = json.loads(metadata).get("index_columns", ()) if metadata else ()
    return {name for name in names if name in listed or _UNNAMED_INDEX.fullmatch(name)}


def stored_categories(metadata: bytes | None) -> set[str]:
    """Those that were categorical in pandas."""
    columns = json.loads(metadata or "{}").get("columns", ())
    return {own.get("field_name") for own in columns if own.get("pandas_type") == "categorical"}


def _stores_index(data: object) -> bool:
    """Whether it is a table that holds any index from pandas as a column."""
    is_arrow = is_instance(data, "pyarrow", "Table", "RecordBatch")
    return is_arrow or is_instance(data, "polars", "DataFrame")


def pandas_metadata(table: Any) -> bytes | None:
    is_arrow = is_instance(table, "pyarrow", "Table", "RecordBatch")
    return (table.schema.metadata or {}).get(b"pandas") if is_arrow else None


def _stored_columns(table: Any, of_index: bool) -> list[Column]:
    is_arrow = hasattr(table, "column_names")
    columns, names = (table.columns, table.column_names) if is_arrow else (table, table.columns)
    index, pairs = stored_index(names, pandas_metadata(table)), zip(columns, names, strict=True)
    return [column_of(values, name) for values, name in pairs if (name in index) == of_index]
