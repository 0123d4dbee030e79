"""Other libraries' tensors as NumPy arrays over the same memory. None of them is imported."""

import contextlib
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from centroidal._input.frames import is_instance

BFLOAT16 = np.dtype([("bfloat16", "u2")])
"""NumPy has no such type, so its bits travel under this name."""

# DLPack's numbers for main memory: plain, and pinned by CUDA or ROCm.
_HOST_DEVICES = (1, 3, 11)


def as_numpy(data: Any, name: str) -> NDArray[Any]:
    """Like `np.asarray`, for tensors that it refuses or cannot see into as well."""
    if is_instance(data, "torch", "Tensor"):
        return _from_torch(data, name)
    if is_instance(data, "pyarrow", "Tensor"):
        return np.asarray(data.to_numpy())
    if hasattr(type(data), "__dlpack__") and not isinstance(data, np.ndarray):
        if not _is_on_host(data):
            raise _elsewhere(name, "a GPU or another device", "copy it to the CPU first")
        # NumPy reads fewer types through DLPack, so that comes second.
        if not hasattr(data, "__array__"):
            return np.from_dlpack(data)
    try:
        array = np.asarray(data)
    except ValueError as error:
        raise ValueError(f"{name} has rows of unequal length; give each every column") from error
    except (TypeError, RuntimeError):
        if not isinstance(data, list | tuple):
            raise
        # NumPy cannot read a tensor in a list if it has a gradient or holds bfloat16.
        return as_numpy([without_bfloat16(as_numpy(entry, name)) for entry in data], name)
    # This is the type of ml_dtypes, which JAX and TensorFlow use.
    return array.view(BFLOAT16) if array.dtype.type.__name__ == "bfloat16" else array


def without_bfloat16(array: NDArray[Any]) -> NDArray[Any]:
    """An array in a type that NumPy can compute with. A bfloat16 is the top half of a float32."""
    if array.dtype != BFLOAT16:
        return array
    bits = array.view(np.uint16).astype(np.uint32)
    bits <<= 16
    return bits.view(np.float32)


def without_tensor(value: Any, name: str = "X") -> Any:
    """PyTorch's tensor, or a list of them, as arrays or numbers. Anything else stays as it is."""
    first = value
    while type(first) in (list, tuple) and first:
        first = first[0]
    if not is_instance(first, "torch", "Tensor"):
        return value
    if first is not value:
        return type(value)(without_tensor(entry, name) for entry in value)
    array = without_bfloat16(_from_torch(value, name))
    return array if array.ndim else array.item()


def _from_torch(tensor: Any, name: str) -> NDArray[Any]:
    if tensor.device.type != "cpu":
        raise _elsewhere(name, f"the device {tensor.device}", f"pass {name}.cpu()")
    torch, tensor = sys.modules["torch"], tensor.detach()
    if tensor.dtype == torch.bfloat16:
        return np.asarray(tensor.view(torch.int16).numpy()).view(BFLOAT16)
    return np.asarray(tensor.numpy())


def _is_on_host(data: Any) -> bool:
    # Arrow refuses the question for some types, and JAX for an array on several devices.
    with contextlib.suppress(TypeError, BufferError):
        return data.__dlpack_device__()[0] in _HOST_DEVICES
    return True


def _elsewhere(name: str, place: str, remedy: str) -> TypeError:
    return TypeError(f"{name} is on {place}, but centroidal reads only main memory; {remedy}")
