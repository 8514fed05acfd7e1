"""A real GPU, through Numba. All work goes to the default stream.

Numba's functions are reached by way of cuda.api, since the emulator may divert those of cuda itself.
"""

import threading
from typing import Any
from weakref import WeakKeyDictionary

import numba
import numpy as np
from numba import cuda

from scanedu.devices.base import Array, Device, Kernel, OutOfMemory, Size
from scanedu.phrases import first_complaint

CUDA_ERROR_OUT_OF_MEMORY = 2
DEVICE_MEMORY = 2  # the driver's number for what is not the host's

vars(np).setdefault("row_stack", np.vstack)  # NumPy 2.5 dropped this name, and numba-cuda compiles nothing without it

_launching = threading.Lock()  # Numba's dispatcher keeps a launch's arguments in shared state
_per_thread = threading.local()
_layouts: WeakKeyDictionary = WeakKeyDictionary()


def is_real(card: str) -> bool:
    """False for the name that an emulated driver gives its card, and for ours for a software adapter."""
    return "emulat" not in card.lower() and "standing in for a GPU" not in card


def on_gpu(array: Any) -> bool:
    """Whether it is a Numba device array. A managed one is NumPy's too, so it is wrapped as another library's is."""
    return getattr(array, "__cuda_ndarray__", False) and not isinstance(array, np.ndarray)


def layout_of(array: Array) -> dict[str, Any]:
    """The CUDA array interface. That of a Numba array never changes, and is slow to build, so it is kept."""
    if not on_gpu(array):
        return array.__cuda_array_interface__
    return _layouts.get(array) or _layouts.setdefault(array, array.__cuda_array_interface__)


def address(array: Array) -> int:
    """Where element 0 of a device array or a NumPy array lies."""
    return (layout_of(array) if on_gpu(array) else array.__array_interface__)["data"][0]


def check_reachable(pointer: int, name: str) -> None:
    """Refuse an address that belongs to another GPU. Managed and pinned memory serve them all."""
    try:
        owner = _about(pointer, "DEVICE_ORDINAL")
    except cuda.cudadrv.driver.CudaAPIError:
        raise ValueError(f"{name} points to memory that the CUDA driver does not know. Has it been freed?") from None
    ours = cuda.api.get_current_device().id
    if owner != ours and _about(pointer, "MEMORY_TYPE") == DEVICE_MEMORY and not _about(pointer, "IS_MANAGED"):
        raise ValueError(
            f"{name} lies on GPU {owner}, but this call runs on GPU {ours}. "
            f"Copy it to GPU {ours}, or make the call inside `with numba.cuda.gpus[{owner}]:`."
        )


def _about(pointer: int, what: str) -> int:
    driver = cuda.cudadrv.driver
    attribute = getattr(driver.binding.CUpointer_attribute, f"CU_POINTER_ATTRIBUTE_{what}")
    return int(driver.driver.cuPointerGetAttribute(attribute, pointer))


def has_fired(event: Any) -> bool:
    """Whether the GPU has reached the event. This is event.query(), which raises in numba-cuda 0.22."""
    binding = cuda.cudadrv.driver.binding
    (status,) = binding.cuEventQuery(getattr(event.handle, "value", event.handle))
    return status != binding.CUresult.CUDA_ERROR_NOT_READY


def is_capturing(stream: int) -> bool:
    """Whether the stream's work is going into a CUDA graph. It is safe to ask, as little else is during a capture."""
    if numba.config.ENABLE_CUDASIM or not cuda.cudadrv.driver.driver.is_available:
        return False
    binding = cuda.cudadrv.driver.binding
    result, status = binding.cuStreamIsCapturing(stream)
    is_known = result == binding.CUresult.CUDA_SUCCESS
    return is_known and status != binding.CUstreamCaptureStatus.CU_STREAM_CAPTURE_STATUS_NONE


def view(array: Array, shape: tuple[int, ...], strides: tuple[int, ...] | None = None, offset: int = 0) -> Array:
    """A device array's memory, laid out another way. The strides and the offset are in bytes."""
    layout = {"shape": shape, "strides": strides, "typestr": array.dtype.str, "data": (address(array) + offset, False)}
    return cuda.api.from_cuda_array_interface(layout | {"version": 3}, owner=array)


class Gpu(Device):
    """The GPU of Numba's current context."""

    name = "gpu"

    def __init__(self) -> None:
        super().__init__()
        self.context = cuda.api.current_context()
        if getattr(_per_thread, "context", None) is not self.context:
            _per_thread.context, _per_thread.lasting = self.context, {}
            _per_thread.capability = self.context.device.compute_capability
        self.lasting, self.capability = _per_thread.lasting, _per_thread.capability

    @property
    def card(self) -> str:
        name = self.context.device.name
        return name.decode() if isinstance(name, bytes) else name

    def free_bytes(self) -> int:
        self.context.memory_manager.deallocations.clear()  # Numba frees dropped arrays in batches
        return int(self.context.get_memory_info().free)

    def empty(self, size: Size, dtype: Any) -> Array:
        try:
            return cuda.api.device_array(size, dtype)
        except cuda.cudadrv.driver.CudaAPIError as error:
            if int(error.code) != CUDA_ERROR_OUT_OF_MEMORY:
                raise
            needed = np.prod(size, dtype=float) * np.dtype(dtype).itemsize
            raise OutOfMemory(
                f"The GPU is out of memory: this needs {needed / 2**20:,.0f} MiB more, and "
                f"{self.free_bytes() / 2**20:,.0f} MiB are free. Delete device arrays that you no longer need, choose "
                "a narrower dtype=, or keep the data on the host and call scan_in_chunks."
            ) from None

    def clear(self, array: Array) -> None:
        if array.size:
            cuda.cudadrv.driver.device_memset(array, 0, array.nbytes)

    def holds(self, array: Array) -> bool:
        return on_gpu(array)

    def upload(self, host: np.ndarray, into: Array = None) -> Array:
        array = self.empty(host.size, host.dtype) if into is None else into
        array.copy_to_device(host)
        return array

    def download(self, array: Array) -> np.ndarray:
        return array.copy_to_host()

    def flipped(self, array: Array) -> Array:
        if array.size < 2:
            return array
        (stride,) = array.strides
        return view(array, array.shape, (-stride,), offset=(array.size - 1) * stride)

    def launch(self, kernel: Kernel, blocks: int, threads: int, *args: Any) -> None:
        with _launching:
            config = cuda.cudadrv.driver.config
            warn, config.CUDA_LOW_OCCUPANCY_WARNINGS = config.CUDA_LOW_OCCUPANCY_WARNINGS, 0  # small grids are meant
            try:
                kernel[blocks, threads](*args)
            except Exception as error:
                if all(kind.__name__ != "NumbaError" for kind in type(error).__mro__):  # numba-cuda has its own too
                    raise
                raise TypeError(
                    f"Numba cannot compile {kernel.py_func.__name__} for the GPU. Keep your own code to numbers, "
                    f"arrays and the math module, with one type for each variable. Numba says: {first_complaint(error)}"
                ) from None
            finally:
                config.CUDA_LOW_OCCUPANCY_WARNINGS = warn
