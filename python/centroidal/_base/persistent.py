"""What a model file or a pickle holds of an estimator."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from centroidal._base.protocol import SklearnEstimator
from centroidal._input.arrays import Floats
from centroidal._input.names import in_order, names_of
from centroidal._input.sparse import Rows, SparseMatrix
from centroidal._input.tensors import without_tensor
from centroidal._persist.format import check_estimator
from centroidal._persist.pickles import VERSION, PublicPickle, migrated
from centroidal._persist.state import Saved

if TYPE_CHECKING:
    from centroidal._common.atomic import Target


class Persistent(SklearnEstimator, PublicPickle):
    """The names in a file are fixed by its format, so each class maps them to its attributes."""

    labels_: NDArray[np.int32]
    inertia_: float
    n_iter_: int
    scale_: Floats | None
    _occupied: int
    _log_inertia: float

    _saved_as: ClassVar[Saved]

    def save(self, path: Target) -> None:
        """Write the fitted model to one file, whole or not at all. ``centroidal.load`` opens it."""
        from centroidal._persist import archive

        self._require_fitted()
        archive.save(path, self._document(), check_estimator, archive.ESTIMATOR_VERSION)

    def __getstate__(self) -> dict[str, Any]:
        """The fitted state as a model file has it, and the parameters with any other attributes."""
        state, blank = (
            self._state() if self.__sklearn_is_fitted__() else None,
            object.__new__(type(self)),
        )
        if state is not None:
            blank._restore(state)
        attributes = {name: value for name, value in vars(self).items() if name not in vars(blank)}
        return {"version": VERSION, "attributes": attributes, "state": state}

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        pickled = migrated(pickled)
        vars(self).update(self._defaults() | pickled["attributes"])
        if pickled["state"] is not None:
            self._restore(pickled["state"])

    def _document(self) -> dict[str, Any]:
        # The file opens as the public class, which lacks any parameters that a subclass adds.
        public: Any = next(base for base in type(self).__mro__ if "_saved_as" in vars(base))
        parameters = {name: self._plain(name, getattr(self, name)) for name in public._defaults()}
        state = {"labels": np.empty(0, np.int32)} | self._state()
        return {"kind": self._saved_as.kind, "parameters": parameters, "state": state}

    @classmethod
    def _from_document(cls, document: dict[str, Any]) -> Self:
        model = cls(**document["parameters"])
        model._restore(document["state"])
        return model

    def _state(self) -> dict[str, Any]:
        # To keep a served model small, its user may have deleted the labels.
        fields = self._saved_as.attributes.items()
        state = {name: getattr(self, field) for name, field in fields if hasattr(self, field)}
        if hasattr(self, "n_features_in_"):
            state |= {"columns": self._columns, "n_features": self.n_features_in_}
        return state

    def _restore(self, state: dict[str, Any]) -> None:
        fields = self._saved_as.attributes.items()
        vars(self).update({field: state[name] for name, field in fields if name in state})
        if "n_features" in state:
            self._remember_columns(state["columns"], state["n_features"])

    def _remember_type(self, matrix: Rows) -> None:
        """For `to_sklearn`. A model that was saved by version 0.1 lacks these."""
        self._was_float32 = matrix.dtype == np.float32
        self._was_sparse = isinstance(matrix, SparseMatrix)

    def _plain(self, name: str, value: Any) -> Any:
        """A parameter that means the same, in types that a file can hold."""
        if isinstance(value, np.random.Generator | np.random.RandomState):
            return None
        if callable(value):
            return "callable"
        if isinstance(value := without_tensor(value, name), dict):
            return {key: without_tensor(entry, name) for key, entry in value.items()}
        if name == "feature_weights" and hasattr(value, "to_dict"):
            weights = value.to_dict()
            return weights if set(weights) <= set(self._columns or ()) else list(weights.values())
        if hasattr(value, "__array__") and not isinstance(value, np.generic):
            return in_order(
                np.asarray(value), names_of(value), getattr(self, "_columns", None), name
            )
        return value
