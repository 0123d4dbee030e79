"""The kinds of estimator that a model file may hold, from the public classes' declarations."""

import importlib
from typing import Any

from centroidal._common.parameters import MAX_THREADS
from centroidal._persist.checks import (
    Check,
    depending_on,
    every,
    integer,
    nullable,
    optional,
    record,
    rule,
)

# `set_params` takes any value, and the next fit checks it. Only n_threads is read before that.
_PARAMETERS = optional(n_threads=nullable(every(integer(-1, MAX_THREADS), rule("not be 0", bool))))


def estimator_classes() -> dict[str, Any]:
    """The class that opens each kind. A file chooses among these, and names nothing to import."""
    package = importlib.import_module("centroidal")
    public = (getattr(package, name) for name in package.__all__)
    return {own._saved_as.kind: own for own in public if hasattr(own, "_saved_as")}


def estimator_checks() -> dict[str, Check]:
    classes = estimator_classes().items()
    return {
        kind: record(parameters=_PARAMETERS, state=own._saved_as.state) for kind, own in classes
    }


def check_estimator(document: object) -> None:
    """Raises a ValueError that names the first field which breaks the format."""
    depending_on("kind", estimator_checks())(document, {})
