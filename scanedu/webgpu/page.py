"""WebGPU in a page. This is Python's half of the adapter, and page.js is the other."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from scanedu.phrases import first_complaint
from scanedu.webgpu.adapters import LOST, NO_MEMORY, REJECTED, AdapterError, Dispatch, Facts


class PageAdapter:
    def __init__(self, half: Any, wait_for: Callable[[Any], Any], to_js: Callable[[Any], Any]) -> None:
        """The two functions are Pyodide's: one waits for a promise, and the other hands bytes over."""
        self.half, self.wait_for, self.to_js = half, wait_for, to_js
        self.facts = Facts(**json.loads(half.facts))

    def _result(self, promise: Any, failure: str) -> Any:
        try:
            return self.wait_for(promise)
        except Exception as error:  # Pyodide's, for a promise that was rejected
            raise AdapterError(LOST if self.half.isLost else failure.replace("{}", first_complaint(error))) from None

    def allocate(self, size: int) -> int:
        return self._result(self.half.allocate(size), NO_MEMORY.format(size))

    def free(self, buffer: int) -> None:
        self.half.free(buffer)

    def write(self, buffer: int, start: int, data: memoryview) -> None:
        self._result(self.half.write(buffer, start, self.to_js(data)), NO_MEMORY.format(len(data)))

    def read(self, buffer: int, start: int, into: memoryview) -> None:
        self._result(self.half.read(buffer, start, len(into)), NO_MEMORY.format(len(into))).assign_to(into)

    def compile(self, name: str, code: str, writes: Sequence[bool]) -> int:
        return self._result(
            self.half.compile(json.dumps({"code": code, "writes": writes})), REJECTED.format(name, "{}")
        )

    def run(self, dispatches: list[Dispatch], words: bytes) -> float | None:
        milliseconds = self._result(self.half.run(json.dumps(dispatches), self.to_js(words)), LOST)
        return None if milliseconds < 0 else milliseconds
