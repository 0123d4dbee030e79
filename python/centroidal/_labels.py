"""Labels of any type, as the small integers that the core reads."""

from typing import Any

import numpy as np

from centroidal._space import Codes


def encode(labels: Any, rows: int) -> tuple[Codes, list[Any]]:
    """Each row's code, and the label that each code stands for: in order, if they have one."""
    # NumPy would turn a list's numbers into text if one label were text.
    array = np.asarray(labels, dtype=object if isinstance(labels, list | tuple) else None)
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
        if _is_missing(label):
            raise ValueError(
                f"labels holds {label!r} at row {np.argmax(codes == code)} (counted from 0); "
                "drop that row or give it a label"
            )
    return codes, distinct


def _in_order(labels: list[Any]) -> list[Any]:
    try:
        return sorted(labels)
    except TypeError:
        return labels


def _is_missing(label: Any) -> bool:
    # Of NaN, NaT and pandas' NA, none equals itself.
    same = label == label
    return label is None or not (same is True or same is np.True_)
