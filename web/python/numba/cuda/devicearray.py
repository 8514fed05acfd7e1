"""What a program needs to tell a device array from NumPy's."""

from typing import Any


class DeviceNDArray:
    """The emulator's device arrays pass for this."""


def is_cuda_ndarray(thing: Any) -> bool:
    return getattr(thing, "__cuda_ndarray__", False)
