"""Keeps a model's centres packed between calls, and in step with ``cluster_centers_``.

Users may edit that array in place, and comparing it with the packed copy takes longer than
labelling a row. But it can have changed only if it was fetched since the last comparison, or was
then held by someone else.
"""

import sys
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from centroidal import _native
from centroidal._input.arrays import Floats

NAME = "cluster_centers_"


class _Packed(NamedTuple):
    predictor: _native.Predictor
    threads: int | None
    loans: int
    """`Packing.loans` when the centres were last compared."""
    array: weakref.ref[Any] | None
    """The centres, if the model alone held them then."""


class Packing:
    def __init__(self) -> None:
        self.loans = 0
        self._packed: _Packed | None = None

    def __eq__(self, other: object) -> bool:
        """What is packed follows from a model's other attributes, so it makes no two differ."""
        return isinstance(other, Packing)

    def predictor(
        self,
        attributes: dict[str, Any],
        threads: int | None,
        centers: Callable[[], Floats],
        pack: Callable[[Floats], _native.Predictor],
    ) -> _native.Predictor:
        packed, loans = self._packed, self.loans
        if packed is not None and packed.threads != threads:
            packed = None
        if packed and packed.loans == loans and packed.array and packed.array() is attributes[NAME]:
            return packed.predictor
        array = weakref.ref(attributes[NAME]) if _is_private(attributes) else None
        current = centers()
        if packed is not None and packed.predictor.has_centers(current):
            predictor = packed.predictor
        else:
            predictor = pack(current)
        self._packed = _Packed(predictor, threads, loans, array)
        return predictor


class Lent:
    """The attribute ``cluster_centers_``, which counts how often it is fetched or set."""

    def __get__(self, model: Any, owner: object = None) -> Any:
        if model is None or NAME not in vars(model):
            raise AttributeError(f"{NAME} is set by fit")
        centers = vars(model)[NAME]
        _lend(model)
        return centers

    def __set__(self, model: Any, centers: Any) -> None:
        vars(model)[NAME] = centers
        _lend(model)

    def __delete__(self, model: Any) -> None:
        self.__get__(model)
        del vars(model)[NAME]


def _lend(model: Any) -> None:
    if packing := vars(model).get("_packing"):
        packing.loans += 1


def _references(attributes: dict[str, Any]) -> int:
    return sys.getrefcount(attributes[NAME])


_HELD_ONCE = _references({NAME: np.empty(0)})


def _is_private(attributes: dict[str, Any]) -> bool:
    """Every view of an array that owns its memory refers to it, and so is counted."""
    owns_memory = type(attributes[NAME]) is np.ndarray and attributes[NAME].flags.owndata
    return owns_memory and _references(attributes) == _HELD_ONCE
