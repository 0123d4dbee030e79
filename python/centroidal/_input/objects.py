"""Texts, series, graphs, matrices and Python objects, as the core reads them."""

from __future__ import annotations

import bisect
import itertools
import math
import sys
from array import array
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from centroidal._common import parameters
from centroidal._common.brief import brief
from centroidal._common.metrics import RECORDS
from centroidal._input.arrays import Codes, Floats, Matrix, as_matrix, is_sparse, plain
from centroidal._input.names import names_of
from centroidal._input.series import as_floats, as_series, has_channels_first, unpadded
from centroidal._input.sparse import Rows, check_real
from centroidal._input.tensors import without_tensor

_OBJECT_METRICS = get_args(parameters.ObjectMetric)
_SYNONYMS = {"levenshtein": "edit", "shortest_path": "graph"}


class Vectors(NamedTuple):
    """Rows under a metric, or a square matrix under "precomputed" or "similarity"."""

    matrix: Rows
    metric: str
    p: float = 2
    column_factors: Floats | None = None

    @property
    def rows(self) -> int:
        return len(self.matrix)


class Condensed(NamedTuple):
    condensed: Matrix

    @property
    def rows(self) -> int:
        return math.isqrt(2 * len(self.condensed)) + 1


class Symbols(NamedTuple):
    symbols: Codes
    starts: NDArray[np.uintp]

    @property
    def rows(self) -> int:
        return len(self.starts) - 1


class Series(NamedTuple):
    steps: Floats
    starts: NDArray[np.uintp]
    channels: int
    window: int | None

    @property
    def rows(self) -> int:
        return len(self.starts) - 1


class Edges(NamedTuple):
    nodes: int
    tails: Codes
    heads: Codes
    lengths: Floats

    @property
    def rows(self) -> int:
        return self.nodes


class Calls:
    """A function of two objects. With a `memory`, no pair is asked for twice."""

    def __init__(self, items: list[Any], function: Callable[[Any, Any], Any]) -> None:
        self.items, self.function = items, function
        self.size = self.rows = len(items)
        self.memory: dict[int, tuple[array[int], array[float]]] | None = None
        """For each object, the later ones that it has met, in order, and their distances."""

    def distances(self, others: Codes, one: int) -> Floats:
        return np.array(
            [self._between(min(one, other), max(one, other)) for other in others.tolist()], float
        )

    def _between(self, first: int, second: int) -> float:
        if first == second:
            return 0.0
        if self.memory is None:
            return self._call(first, second)
        if first not in self.memory:
            self.memory[first] = array("I"), array("d")
        others, distances = self.memory[first]
        at = bisect.bisect_left(others, second)
        if at == len(others) or others[at] != second:
            distances.insert(at, self._call(first, second))
            others.insert(at, second)
        return distances[at]

    def _call(self, first: int, second: int) -> float:
        distance = self.function(self.items[first], self.items[second])
        if (
            hasattr(distance, "__float__")
            and np.ndim(distance) == 0
            and 0 <= float(distance) <= 1e290
        ):
            return float(distance)
        raise ValueError(
            f"metric returned {distance!r} for objects {first} and {second} (counted from 0); "
            "return a finite number >= 0"
        )


Objects: TypeAlias = Vectors | Condensed | Symbols | Series | Edges | Calls


def kind_of(metric: object, others: tuple[str, ...] = ()) -> str:
    """The name of a metric of objects, "callable", or else "vectors", as which `others` count."""
    if callable(metric):
        return "callable"
    name = _SYNONYMS.get(str(metric), str(metric))
    if name not in RECORDS and name not in others + _OBJECT_METRICS:
        known = *dict.fromkeys(own.names[0] for own in RECORDS.values()), *others, *_OBJECT_METRICS
        choices = ", ".join(repr(each) for each in known if each not in _SYNONYMS)
        raise ValueError(f"metric={brief(metric)} is not valid; pass {choices} or a function")
    return name if name in _OBJECT_METRICS else "vectors"


def listed(X: Any) -> list[Any]:
    """The objects of a sequence, or the rows of a table."""
    if isinstance(X, str | bytes | Mapping | set) or not isinstance(X, Iterable) or is_sparse(X):
        raise TypeError(f"X is a {type(X).__name__}; pass a list of the objects to cluster")
    if hasattr(X, "columns") or getattr(X, "ndim", 1) == 2:
        rows = np.asanyarray(without_tensor(X))
        # A table with one column of text holds texts, not sequences of one token.
        X = rows[:, 0] if rows.shape[1] == 1 and rows.dtype.kind in "OSU" else rows
    items = X.to_list() if hasattr(X, "to_list") else list(X)
    if not items:
        raise ValueError("X has 0 samples; pass at least one object")
    return items


def listed_series(X: Any) -> list[Any]:
    """Refuses a long frame, in which each step would be taken for a series."""
    levels = list(getattr(getattr(X, "index", None), "names", ()))
    if len(levels) > 1 and (levels[-1] in ("time", "timepoints") or X.shape[1:] == (1,)):
        if not X.size or np.ndim(np.asarray(X[:1]).flat[0]):
            return listed(X)
        outer = list(range(len(levels) - 1)) if len(levels) > 2 else 0
        raise ValueError(
            "X has a row for each step, as in sktime's multi-index layout; pass a list of the "
            f"series: [series for _, series in X.groupby(level={outer})]. If each row is a whole "
            "series, pass X.to_numpy()"
        )
    return listed(X)


def objects_of(X: Any, metric: Any) -> Objects:
    """For any metric but those of vectors."""
    match kind_of(metric):
        case "callable":
            return Calls(listed(X), metric)
        case "edit":
            return _symbols(without_tensor(listed(X)))
        case "dtw":
            items = listed_series(X)
            return series_of(as_series(items, names_of(items[0])), None, has_channels_first(items))
        case "graph":
            return _edges(X)
        case "precomputed" if not is_sparse(X) and np.ndim(X) == 1:
            return Condensed(as_matrix(np.asarray(without_tensor(X))[:, None]).ravel())
        case name:
            return Vectors(as_matrix(X), name)


def _starts(lengths: Iterable[int]) -> NDArray[np.uintp]:
    return np.fromiter(itertools.accumulate(lengths, initial=0), np.uintp)


def _symbols(items: list[Any]) -> Symbols:
    kinds = list(map(type, items))
    for at in sorted(map(kinds.index, set(kinds))):
        if not isinstance(items[at], str | bytes | list | tuple | np.ndarray):
            raise TypeError(
                f"X holds {items[at]!r} at row {at} (counted from 0), which has no edit distance; "
                "drop it, and pass strings or lists of tokens"
            )
    if all(issubclass(kind, str) for kind in set(kinds)):
        symbols = np.frombuffer("".join(items).encode("utf-32-le", "surrogatepass"), "<u4")
    else:
        tokens = list(itertools.chain.from_iterable(items))
        code_of = dict(zip(dict.fromkeys(tokens), itertools.count()))
        symbols = np.fromiter(map(code_of.__getitem__, tokens), np.uint32, len(tokens))
    return Symbols(plain(symbols, np.uint32), _starts(map(len, items)))


def series_of(items: Iterable[Any], window: object, channels_first: bool) -> Series:
    reach = None if window is None else 0
    if window is not None and (isinstance(window, bool) or window != 0):
        reach = parameters.count("window", window, "None, 0 or ")
    arrays = as_floats(items)
    arrays = [each.T for each in arrays] if channels_first else arrays
    shapes = {each.shape[1:] if each.ndim > 1 else (1,) * each.ndim for each in arrays}
    if len(shapes) > 1 or len(shape := shapes.pop()) != 1:
        axes = "(channels, steps)" if channels_first else "(steps, channels)"
        other = "last" if channels_first else "first"
        raise ValueError(
            f"each series of X must have the shape (steps,) or {axes}, with the same channels in "
            f"all; pass a list of such arrays, or layout='channels_{other}' to KMedoids"
        )
    if np.isnan(steps := np.concatenate(arrays, axis=None)).any():
        steps = np.concatenate(arrays := list(map(unpadded, arrays)), axis=None)
    return Series(steps, _starts(each.size for each in arrays), shape[0], reach)


def is_networkx(X: object) -> bool:
    return "networkx" in sys.modules and isinstance(X, sys.modules["networkx"].Graph)


def _is_edge(lengths: NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray((lengths != 0) & (lengths != np.inf))


def _edges(X: Any) -> Edges:
    shape: tuple[int, ...]
    tails: Any
    heads: Any
    if is_networkx(X):
        place = dict(zip(X, itertools.count()))
        found = [(place[a], place[b], length) for a, b, length in X.edges(data="weight", default=1)]
        shape, (tails, heads, lengths) = (len(X),) * 2, np.array(found, np.float64).reshape(-1, 3).T
    elif is_sparse(X):
        check_real(X)
        # This form keeps an edge that is listed twice, whose lengths others would add up.
        entries = X.tocoo()
        kept = _is_edge(entries.data)
        shape, tails, heads = entries.shape, entries.row[kept], entries.col[kept]
        lengths = entries.data[kept]
    else:
        matrix = as_matrix(X)
        tails, heads = np.nonzero(_is_edge(matrix))
        shape, lengths = matrix.shape, matrix[tails, heads]
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError(
            f"X has shape {shape}, but a graph's matrix of edge lengths is square; pass that, "
            "dense or sparse, or a NetworkX graph"
        )
    return Edges(
        shape[0], plain(tails, np.uint32), plain(heads, np.uint32), plain(lengths, np.float64)
    )
