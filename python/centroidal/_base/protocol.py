"""scikit-learn's estimator protocol, met without importing scikit-learn.

Its modules are imported only inside the methods that scikit-learn itself calls.
"""

import functools
import importlib
import inspect
import sys
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from centroidal._common.brief import brief
from centroidal._common.errors import NotFittedError, compatible
from centroidal._input.arrays import Floats, Matrix
from centroidal._input.names import Names
from centroidal._input.sparse import Rows, as_fitted_rows

Request: TypeAlias = bool | str | None

_CONTAINERS = ("default", "pandas", "polars")


class SklearnEstimator:
    """Parameters, input columns and output containers of a model with centres."""

    cluster_centers_: Floats
    n_features_in_: int
    feature_names_in_: NDArray[np.object_]
    _columns: Names

    @classmethod
    @functools.cache
    def _defaults(cls) -> dict[str, Any]:
        parameters = inspect.signature(cls).parameters
        return {name: parameter.default for name, parameter in parameters.items()}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments, by name."""
        return {name: getattr(self, name) for name in self._defaults()}

    def set_params(self, **params: Any) -> Self:
        """Change constructor arguments. They are checked by the next ``fit``."""
        known = self._defaults()
        unknown = [name for name in params if name not in known]
        if unknown:
            raise ValueError(
                f"Invalid parameter {unknown[0]!r} for {type(self).__name__}; "
                f"choose from {', '.join(known)}"
            )
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        with np.printoptions(threshold=12, edgeitems=2):
            shown = {
                name: " ".join(repr(value).split()) for name, value in self.get_params().items()
            }
        defaults = self._defaults()
        changed = (f"{name}={text}" for name, text in shown.items() if text != repr(defaults[name]))
        return f"{type(self).__name__}({', '.join(changed)})"

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The names of ``transform``'s columns: ``kmeans0``, ``kmeans1`` and so on."""
        self._require_fitted()
        if input_features is not None:
            fitted = getattr(self, "feature_names_in_", None)
            if fitted is not None and list(input_features) != list(fitted):
                raise ValueError(
                    f"input_features is not equal to feature_names_in_, "
                    f"{brief(list(fitted))}; pass those names or None"
                )
            if len(input_features) != getattr(self, "n_features_in_", len(input_features)):
                raise ValueError(
                    f"input_features should have length equal to the {self.n_features_in_} columns "
                    f"given to fit, not {len(input_features)}; pass their names or None"
                )
        prefix = type(self).__name__.lower()
        return np.array([f"{prefix}{i}" for i in range(self._cluster_count())], dtype=object)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Make ``transform`` return a ``"pandas"`` or ``"polars"`` frame, or ``"default"``."""
        if transform is None:
            return self
        if transform not in _CONTAINERS:
            raise ValueError(f"transform={transform!r} is not valid; pass one of {_CONTAINERS}")
        # scikit-learn's clone copies the attribute of this name.
        self._sklearn_output_config = {"transform": transform}
        return self

    def set_fit_request(self, **requests: Request) -> Self:
        """Say what scikit-learn's metadata routing passes to ``fit``: ``sample_weight=True``."""
        return self._request("fit", requests)

    def set_score_request(self, **requests: Request) -> Self:
        """Say what scikit-learn's metadata routing passes to ``score``."""
        return self._request("score", requests)

    def get_metadata_routing(self) -> Any:
        """The requests for scikit-learn's metadata routing."""
        from sklearn.utils.metadata_routing import MetadataRequest, get_routing_for_object

        if hasattr(self, "_metadata_request"):
            return get_routing_for_object(self._metadata_request)
        routing = MetadataRequest(owner=type(self).__name__)
        for method in filter(functools.partial(hasattr, self), ("fit", "partial_fit", "score")):
            request, names = getattr(routing, method), self._metadata_of(method)
            # `add_request` would record these defaults as the user's choice.
            request.requests.update(dict.fromkeys(names))
            # From version 1.10, its own estimators get the weights without asking.
            if "sample_weight" in names and hasattr(request, "add_auto_request"):
                request.add_auto_request("sample_weight")
        return routing

    def _metadata_of(self, method: str) -> list[str]:
        """The arguments that have a value for each row. A subclass may pass some on unnamed."""
        names = set[str]()
        for base in filter(lambda base: hasattr(base, method), type(self).__mro__):
            arguments = inspect.signature(getattr(base, method)).parameters.values()
            named = (
                own for own in arguments if own.kind not in (own.VAR_POSITIONAL, own.VAR_KEYWORD)
            )
            # The first two are the model and X, whatever a subclass calls them.
            names |= {
                own.name for at, own in enumerate(named) if at > 1 or own.kind is own.KEYWORD_ONLY
            }
            if all(own.kind is not own.VAR_KEYWORD for own in arguments):
                break
        return sorted(names - {"y", "callback"})

    def _request(self, method: str, requests: dict[str, Request]) -> Self:
        from sklearn.utils.metadata_routing import UNCHANGED

        if unknown := sorted(requests.keys() - (known := self._metadata_of(method))):
            raise TypeError(f"Unexpected args: {unknown} in {method}; choose from {known}")
        routing = self.get_metadata_routing()
        for name, alias in requests.items():
            if alias != UNCHANGED:
                getattr(routing, method).add_request(param=name, alias=alias)
        self._metadata_request: Any = routing
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        return Tags(
            estimator_type="clusterer",
            input_tags=InputTags(sparse=self._takes_sparse()),
            target_tags=TargetTags(required=False),
            transformer_tags=TransformerTags(preserves_dtype=["float64", "float32"]),
        )

    def _cluster_count(self) -> int:
        return len(vars(self)["cluster_centers_"])

    def _takes_sparse(self) -> bool:
        return False

    def __sklearn_is_fitted__(self) -> bool:
        return "cluster_centers_" in vars(self)

    def _require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            message = f"this {type(self).__name__} is not fitted yet; call fit(X) first"
            raise compatible(NotFittedError, message)

    def _remember_columns(self, names: Names, count: int) -> None:
        self._columns = names
        self.n_features_in_ = count
        if names is not None and all(isinstance(name, str) for name in names):
            self.feature_names_in_ = np.array(names, dtype=object)
        else:
            vars(self).pop("feature_names_in_", None)

    def _fitted_matrix(self, X: Any, narrow: bool = False) -> Rows:
        """`X` with the columns that ``fit`` saw, in their order."""
        self._require_fitted()
        return as_fitted_rows(
            X, self._columns, self.n_features_in_, type(self).__name__, narrow=narrow
        )

    def _in_container(self, values: Matrix, X: Any) -> Any:
        """The output of ``transform``, as ``set_output`` or scikit-learn's setting asks."""
        container = getattr(self, "_sklearn_output_config", {}).get("transform")
        if container is None and "sklearn" in sys.modules:
            container = sys.modules["sklearn"].get_config()["transform_output"]
        if container in (None, "default"):
            return values
        library, names = importlib.import_module(container), self.get_feature_names_out()
        if container == "polars":
            return library.DataFrame(values, schema=list(names), orient="row")
        index = X.index if isinstance(X, library.DataFrame) else None
        return library.DataFrame(values, columns=names, index=index, copy=False)
