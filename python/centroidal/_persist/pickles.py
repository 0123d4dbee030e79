"""Pickles name only public classes, and hold the versioned state of a model file."""

import copyreg
import importlib
import sys
import types
from typing import Any, Self

from centroidal._common.errors import ModelFileError

VERSION = 1


def public_class(module: str, name: str) -> Any:
    return getattr(importlib.import_module(module), name)


def _unpickle(module: str, name: str) -> Any:
    return object.__new__(public_class(module, name))


# Every pickle names this function, so it stays in the top module for good.
_unpickle.__module__ = "centroidal"


class PublicPickle:
    def __reduce__(self) -> tuple[Any, ...]:
        kind = type(self)
        if not kind.__module__.startswith("centroidal."):
            return copyreg.__newobj__, (kind,), self.__getstate__()  # type: ignore[attr-defined]
        return _unpickle, (kind.__module__.split("._")[0], kind.__name__), self.__getstate__()

    def __copy__(self) -> Self:
        vars(same := object.__new__(type(self))).update(vars(self))
        return same


# Version 0.1 pickled an estimator's attributes as they were, with classes from private modules.

_STATE = {"_occupied": "occupied_clusters", "_top": "largest_similarity", "_cost": "distance"}
_STATE |= {"n_features_in_": "n_features"} | {
    name: name.strip("_")
    for name in """cluster_centers_ labels_ inertia_ _log_inertia n_iter_ scale_ _columns counts_
        n_steps_ _rows_seen membership_ m_ partition_coefficient_ _safer_m covariances_ weights_
        _standard_covariances _standard_factors _log_volume medoid_indices_ method_ _profiles
    """.split()  # noqa: SIM905
}


def migrated(pickled: dict[str, Any]) -> dict[str, Any]:
    """An estimator's pickled state, in the present version."""
    if pickled.keys() == {"version", "attributes", "state"}:
        if pickled["version"] > VERSION:
            raise ModelFileError("this pickle is from a newer centroidal; upgrade centroidal")
        return pickled
    rest = dict(pickled)
    if "cluster_centers_" not in rest:
        return {"attributes": rest, "state": None}
    state = {key: rest.pop(name) for name, key in _STATE.items() if name in rest}
    if "_schema" in rest:
        state["p"], state["factors"], state["category_weights"] = rest.pop("_distance")
        _, state["is_categorical"], state["categories"] = rest.pop("_schema")
        state["center_numbers"], state["center_codes"], _ = rest.pop("_centers")
    else:
        state |= dict(zip(("metric", "p", "window"), rest.pop("_distance"), strict=False))
        _, state["factors"], state["origin"] = rest.pop("_scaling")
    return {"attributes": rest, "state": state}


def alias(module: str, **classes: Any) -> None:
    """Lets old pickles find classes in a module that is gone."""
    vars(sys.modules.setdefault(module, types.ModuleType(module))).update(classes)


class Fields(tuple[Any, ...]):
    """Stands in for a named tuple."""

    def __new__(cls, *fields: Any) -> Self:
        return super().__new__(cls, fields)


alias("centroidal._clusterer", Scaling=Fields)
alias("centroidal._mixed_input", Schema=Fields, Encoded=Fields)
