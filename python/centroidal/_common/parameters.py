"""Checks of scalar parameters."""

import os
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, Literal, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from centroidal import _native
from centroidal._common.brief import brief

# As text, as naming these at run time would import numpy.random.
Seed: TypeAlias = "int | np.random.Generator | np.random.RandomState | None"
# For type checkers alone: at run time, the names come from the core.
Metric: TypeAlias = Literal[
    "euclidean",
    "manhattan",
    "minkowski",
    "chebyshev",
    "cosine",
    "haversine",
    "l1",
    "l2",
    "cityblock",
]
ObjectMetric: TypeAlias = Literal[
    "precomputed", "similarity", "edit", "dtw", "graph", "levenshtein", "shortest_path"
]
InitName: TypeAlias = Literal["auto", "k-means++", "tree", "random", "random-partition", "farthest"]
# ArrayLike takes any text, and would hide a misspelt name from a type checker.
Array: TypeAlias = "_HasArray | Sequence[Sequence[float]] | Sequence[_HasArray] | Sequence[int]"
Init: TypeAlias = "InitName | Array | InitFunction"
Refine: TypeAlias = bool | float | Literal["auto"]

THREADS_VARIABLE = "CENTROIDAL_NUM_THREADS"
MAX_THREADS = 1024
_MAX_COUNT = 2**31 - 1


class InitFunction(Protocol):
    def __call__(
        self, X: Any, n_clusters: int, /, *, random_state: "np.random.RandomState"
    ) -> ArrayLike: ...


class _HasArray(Protocol):
    def __array__(self) -> NDArray[Any]: ...


def count(name: str, value: object, also: str = "", most: int = _MAX_COUNT, least: int = 1) -> int:
    """`value` as an integer. `also` names other values that the parameter takes."""
    whole = isinstance(value, int | Integral) and not isinstance(value, bool)
    if whole and least <= (number := int(value)) <= most:  # type: ignore[call-overload]
        return int(number)
    kind = ValueError if whole or isinstance(value, str) else TypeError
    raise kind(f"{name}={brief(value)} is not valid; pass {also}an integer from {least} to {most}")


def starts(n_init: object, auto: int) -> int:
    """The number of starts. `auto` is what "auto" means."""
    is_automatic = isinstance(n_init, str) and n_init == "auto"
    return auto if is_automatic else count("n_init", n_init, "'auto' or ")


def number(name: str, value: object, rule: str = "a finite number >= 0") -> float:
    if isinstance(value, float | Real) and not isinstance(value, bool):
        return float(value)
    kind = ValueError if isinstance(value, str) and rule.startswith("'") else TypeError
    raise kind(f"{name}={brief(value)} is not valid; pass {rule}")


def flag(name: str, value: object) -> bool:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    raise TypeError(f"{name}={brief(value)} is not valid; pass True or False")


def power(p: object) -> float:
    return number("p", p, "a number >= 1")


def effort(refine: object, auto: bool) -> float:
    """The effort of the local search, where 0 is none. `auto` says whether "auto" means on."""
    if isinstance(refine, str) and refine == "auto":
        return float(auto)
    if isinstance(refine, float | Real | np.bool_):
        return float(refine)
    raise ValueError(
        f"refine={brief(refine)} is not valid; pass 'auto', True, False or a number >= 0"
    )


def threads(value: object) -> int | None:
    """The most threads to use, or None for every CPU that the process may use."""
    if value is not None and not (isinstance(value, Integral) and int(value) == -1):
        return count("n_threads", value, "None for every CPU, or ", MAX_THREADS)
    if text := os.environ.get(THREADS_VARIABLE, "").strip():
        return count(THREADS_VARIABLE, int(text) if text.isdecimal() else text, "", MAX_THREADS)
    # joblib and Dask give their workers a share of the CPUs in this way. It may list nested levels.
    limit = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    if limit.isdecimal() and int(limit) > 0:
        return min(int(limit), _native.config()[2])
    return None


def seed(random_state: object) -> int:
    """A 64-bit seed. As in scikit-learn, None draws it from NumPy's global generator."""
    if isinstance(random_state, int | Integral):
        if 0 <= int(random_state) < 2**64:
            return int(random_state)
    elif random_state is None:
        return int.from_bytes(np.random.bytes(8))
    elif isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(8))
    raise ValueError(
        f"random_state={brief(random_state)} is not valid; pass None, an integer from 0 to "
        "2**64 - 1, or a NumPy Generator or RandomState"
    )


def generator(random_state: object) -> "np.random.RandomState":
    """What a user's function draws from: for a seed below 2**32, the same as in scikit-learn."""
    if isinstance(random_state, np.random.RandomState):
        return random_state
    return np.random.RandomState(seed(random_state) % 2**32)
