"""What a picture of rows is drawn from: a fitted model, a sweep, or plain labels."""

from typing import Any

from centroidal._method import Method
from centroidal._sweep import KSweep


def model_of(X: Any, source: Any) -> Method | None:
    """The model of `source`, or None if that is plain labels."""
    if isinstance(X, Method | KSweep):
        raise TypeError("the rows come first; pass X, and then the model, the sweep or the labels")
    model = source.model if isinstance(source, KSweep) else source
    if isinstance(model, Method):
        return model
    if hasattr(model, "fit"):
        raise TypeError(f"{type(model).__name__} is not of this library; pass its labels_")
    return None
