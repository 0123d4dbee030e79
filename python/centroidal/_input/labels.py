"""Labels of any type, as the small integers that the core reads."""

from typing import Any

import numpy as np

from centroidal._input.arrays import Codes
from centroidal._input.frames import is_missing
from centroidal._input.tensors import without_tensor


def encode(labels: Any, rows: int) -> tuple[Codes, list[Any]]:
    """Each row's code, and the label that each code stands for: in order, if they have one."""
    if hasattr(labels, "labels_") or hasattr(labels, "best_k"):
        raise TypeError(f"labels is a {type(labels).__name__}; pass the model's labels_")
    labels = without_tensor(labels, "labels")
    if isinstance(labels, list | tuple) and not any(map(_is_row, labels[:1])):
        # NumPy would unpack tuples, and turn numbers into text if one label were text.
        array = np.fromiter(labels, object, len(labels))
    else:
        array = np.asarray(labels)
    if array.shape not in ((rows,), (rows, 1)):
        found = f"{len(array)} entries" if array.ndim == 1 else f"shape {array.shape}"
        raise ValueError(f"labels has {found} but X has {rows} rows; pass one for each row")
    if array.dtype.kind == "O":
        entries = array.ravel().tolist()
        distinct = _in_order(list(dict.fromkeys(entries)))
        code_of = {label: code for code, label in enumerate(distinct)}
        codes = np.fromiter(map(code_of.__getitem__, entries), np.uint32, rows)
    else:
        values, inverse = np.unique(array.ravel(), return_inverse=True)
        codes, distinct = inverse.astype(np.uint32), values.tolist()
    for code, label in enumerate(distinct):
        if is_missing(label):
            raise ValueError(
                f"labels holds {label!r} at row {np.argmax(codes == code)} (counted from 0); "
                "drop that row or give it a label"
            )
    return codes, distinct


def _is_row(entry: object) -> bool:
    return isinstance(entry, list | np.ndarray)


def _in_order(labels: list[Any]) -> list[Any]:
    try:
        return sorted(labels)
    except TypeError:
        return labels
