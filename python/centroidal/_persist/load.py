"""Opening a saved model."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

from centroidal._common import parameters
from centroidal._common.errors import ModelFileError
from centroidal._persist.format import check_estimator, estimator_classes
from centroidal._persist.pickles import public_class

if TYPE_CHECKING:
    import centroidal as ct
    from centroidal._common.atomic import Target

    Model: TypeAlias = (
        ct.KMeans
        | ct.BalancedKMeans
        | ct.BisectingKMeans
        | ct.MiniBatchKMeans
        | ct.MahalanobisKMeans
        | ct.FuzzyKMeans
        | ct.KMedoids
        | ct.MixedKMeans
        | ct.table.TableModel
    )


def load(
    path: Target, *, metric: Callable[[Any, Any], float] | None = None, max_bytes: int = 2**31
) -> Model:
    """Load a model that was written by ``save``.

    Unlike a pickle, a model file cannot hold code, so loading it runs none.

    Parameters
    ----------
    path : path or binary stream
        The file to read.
    metric : callable, optional
        If a ``KMedoids`` was fitted with a function as its metric, pass that function again.
        Functions are not saved.
    max_bytes : int, default 2 GiB
        A file whose unpacked size exceeds this is refused.

    Raises
    ------
    ModelFileError
        If the file is truncated, damaged, inconsistent, too large, in a newer format, or not a
        centroidal model.
    """
    from centroidal._persist import archive

    document = archive.read(path, parameters.count("max_bytes", max_bytes, most=2**63))
    try:
        estimator = document["estimator"] if document["kind"] == "table" else document
        if (kind := estimator["kind"]) not in estimator_classes():
            raise ModelFileError(
                f"the file holds a model of the unknown kind {kind!r}; upgrade centroidal"
            )
        if estimator is document:
            check_estimator(document)
            model: Model = _estimator(document, metric)
        else:
            table: type[ct.table.TableModel] = public_class("centroidal.table", "TableModel")
            table._check(document := table._migrated(document))
            model = table._from_document(document, _estimator(estimator, metric))
        return model
    except ModelFileError:
        raise
    except archive.DAMAGE as error:
        raise archive.damaged(archive.name_of(path), error) from error


def _estimator(document: dict[str, Any], metric: object) -> Any:
    # After `set_params`, the parameter and the fitted metric may differ.
    parts = document["parameters"], document["state"]
    with_function = [part for part in parts if str(part.get("metric")) == "callable"]
    if with_function and not callable(metric):
        raise ModelFileError(
            "this model was fitted with a function as its metric, which is not saved; pass it "
            "again, as centroidal.load(path, metric=function)"
        )
    if metric is not None and not with_function:
        raise ModelFileError("this model has a metric of its own; leave metric out")
    for part in with_function:
        part["metric"] = metric
    return estimator_classes()[document["kind"]]._from_document(document)
