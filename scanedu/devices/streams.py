"""Keeps our work, which all goes to the default stream, in order with the streams that callers' arrays name.

The rules are those of the CUDA array interface. PyTorch's tensors name no stream, so we take its current one.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

from numba import cuda

from scanedu.devices.base import Array
from scanedu.devices.gpu import is_capturing, on_gpu
from scanedu.devices.probe import gpu_problem

DEFAULT_STREAM = 1  # as the interface writes it

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")


def other_stream(array: Any) -> int | None:
    """The stream that an array names, unless that is the default one."""
    stream = _stream_of(array)
    return None if stream in (None, 0, DEFAULT_STREAM) else stream


def _stream_of(array: Any) -> int | None:
    if on_gpu(array):
        return int(array.stream)
    if not hasattr(array, "__cuda_array_interface__"):
        return None
    torch = sys.modules.get("torch")  # whoever has a tensor has imported it
    if torch and isinstance(array, torch.Tensor):
        return torch.cuda.current_stream(array.device).cuda_stream
    return array.__cuda_array_interface__.get("stream")


def in_stream_order(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """For a public function. Its work waits for its arrays' streams, and whatever they get next waits for its work.

    An input's stream must wait too, or it could overwrite the input while we are still reading it.
    """

    @wraps(function)
    def ordered(*args: Arguments.args, **options: Arguments.kwargs) -> Returned:
        given = list(_unpacked([*args, *options.values()]))
        named = set(filter(None, map(other_stream, given)))
        if any(map(is_capturing, named)):
            raise ValueError(
                f"{function.__name__} cannot be captured in a CUDA graph: a replay would leave stale results. "
                "Call it before the capture or after it, or between the replays of two graphs."
            )
        streams = [cuda.api.external_stream(stream) for stream in named if not gpu_problem()]
        for stream in streams:
            _keep_order(first=stream, then=0)
        try:
            return _naming_our_stream(function(*args, **options), options.get("out"))
        finally:
            for stream in streams:
                _keep_order(first=0, then=stream)

    return ordered


def _unpacked(arguments: Iterable[Any]) -> Iterator[Any]:
    """A scan of pairs takes its arrays in tuples of two."""
    for argument in arguments:
        yield from argument if isinstance(argument, tuple) and len(argument) == 2 else [argument]


def _keep_order(first: Any, then: Any) -> None:
    """It is the GPU that waits, and not Python."""
    event = cuda.api.event(timing=False)
    event.record(first)
    event.wait(then)


def _naming_our_stream(result: Any, out: Any) -> Any:
    if result is out:
        return result
    if isinstance(result, tuple):
        return tuple(_naming_our_stream(part, out) for part in result)
    if on_gpu(result):
        return _result_type()(result.shape, result.strides, result.dtype, gpu_data=result.gpu_data)
    return result


@cache
def _result_type() -> Callable[..., Array]:
    """Made on first use, since Numba's simulator has no such class to derive from."""

    class DeviceResult(cuda.devicearray.DeviceNDArray):
        """Numba would name a stream that the array is bound to, but then copy_to_host would no longer wait."""

        @property
        def __cuda_array_interface__(self) -> dict[str, Any]:
            layout = super().__cuda_array_interface__
            return layout | {"stream": layout["stream"] or DEFAULT_STREAM}

    return DeviceResult
