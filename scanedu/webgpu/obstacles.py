"""Finds what no translation could give a kernel, so that a refusal names that and not some smaller thing before it."""

import ast
from types import FunctionType

from numba import cuda

from scanedu.emulator.events import Site
from scanedu.source import definition_of, visible_to
from scanedu.webgpu.values import Unsupported

ON_WARPS = ("laneid", "syncwarp", "shfl_", "ballot_", "any_", "all_", "match_", "activemask")


def check_for_obstacles(kernel: FunctionType) -> None:
    """In the kernel, and in every device function that it reaches."""
    functions = [kernel]
    for function in functions:
        outer = visible_to(function)
        for node in ast.walk(definition_of(function.__code__) or ast.Pass()):
            match node:
                case ast.Attribute(ast.Name(owner), name) if outer.get(owner) is cuda and _obstacle(name):
                    error = Unsupported(_obstacle(name))
                    error.place = Site(function.__code__, node.lineno)
                    raise error
                case ast.Name(name) if hasattr(outer.get(name), "py_func") and outer[name].py_func not in functions:
                    functions.append(outer[name].py_func)


def _obstacle(name: str) -> str:
    if name == "threadfence":
        return "it needs a fence across the whole GPU, and WGSL has none"
    if name.startswith(ON_WARPS):
        return "it works in warps of 32 lanes, and WebGPU does not promise those"
    return ""
