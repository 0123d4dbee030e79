"""Python values as JSON, and back. Only the types named here are ever built."""

import base64
import datetime
import importlib
import math
import sys
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

import numpy as np

_COLLECTIONS = {"tuple": tuple, "set": set, "frozenset": frozenset}
# A datetime is a date too, so it comes first.
_MOMENTS: dict[str, Any] = {
    "datetime": datetime.datetime,
    "date": datetime.date,
    "time": datetime.time,
}
_NUMERIC_KINDS = "biuf"


def encode(value: Any, arrays: list[bytes]) -> Any:
    """What JSON lacks becomes an object with one key, its tag. Arrays' bytes join `arrays`."""

    def each(items: Any) -> list[Any]:
        return [encode(item, arrays) for item in items]

    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": repr(value)}
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list | range):
        return each(value)
    if isinstance(value, Mapping):
        if all(isinstance(key, str) for key in value):
            return {"record": dict(zip(value, each(value.values()), strict=True))}
        return {"mapping": [each(pair) for pair in value.items()]}
    if isinstance(value, np.ndarray):
        if value.dtype.kind not in _NUMERIC_KINDS:
            return {"objects": {"shape": value.shape, "items": each(value.flat)}}
        dtype = value.dtype.newbyteorder("<")
        arrays.append(value.astype(dtype, copy=False).tobytes())
        return {"array": {"dtype": dtype.str, "shape": value.shape, "member": len(arrays) - 1}}
    for tag, kind in _COLLECTIONS.items():
        if isinstance(value, kind):
            return {tag: each(value)}
    for tag, kind in _MOMENTS.items():
        if isinstance(value, kind):
            return {tag: value.isoformat()}
    if isinstance(value, datetime.timedelta):
        return {"microseconds": value // datetime.timedelta(microseconds=1)}
    if isinstance(value, Decimal):
        return {"decimal": str(value)}
    if type(value) is getattr(sys.modules.get("pandas"), "Interval", None):
        return {"interval": each([value.left, value.right, value.closed])}
    if isinstance(value, bytes):
        return {"bytes": base64.b64encode(value).decode()}
    raise TypeError(
        f"the model holds a {type(value).__name__}, {value!r}, which cannot be saved without code; "
        "fit it to numbers, text or dates, or to arrays, lists, tuples, sets or dicts of those"
    )


def decode(value: Any, member: Callable[[int], bytes]) -> Any:
    """`member` gives an array's bytes, and is asked for each once."""
    used: set[int] = set()

    def build(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(build, value))
        if not isinstance(value, dict):
            return value
        ((tag, content),) = value.items()
        match tag:
            case "record":
                return {key: build(item) for key, item in content.items()}
            case "mapping":
                return dict(build(content))
            case "objects":
                return np.fromiter(build(content["items"]), object).reshape(content["shape"])
            case "array":
                return array(**content)
            case "float":
                return float(content)
            case "microseconds":
                return datetime.timedelta(microseconds=content)
            case "decimal":
                return Decimal(content)
            case "interval":
                return importlib.import_module("pandas").Interval(*build(content))
            case "bytes":
                return base64.b64decode(content)
            case _ if tag in _MOMENTS:
                return _MOMENTS[tag].fromisoformat(content)
            case _:
                return _COLLECTIONS[tag](build(content))

    def array(dtype: str, shape: list[int], **place: int) -> Any:
        # One member that served many arrays would get round the limit on size.
        number, kind = int(place["member"]), np.dtype(dtype)
        if kind.kind not in _NUMERIC_KINDS or number in used:
            raise ValueError(f"array {number} is repeated, or does not hold numbers")
        used.add(number)
        return np.frombuffer(member(number), kind).reshape(shape).astype(kind.newbyteorder("="))

    return build(value)
