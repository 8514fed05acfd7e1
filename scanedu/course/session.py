"""A Jupyter kernel that runs a student's cells, and gives up on one that never ends."""

import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from queue import Empty
from typing import Any

from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpecManager

GRACE = 1500  # spells of work, which together are a few times that of the slowest check
NO_GPU = {"SCANEDU_DEVICE": "emulator", "CUDA_VISIBLE_DEVICES": ""}  # so that the marks are the same on any machine


class Lost(Exception):
    """The kernel can run no more cells. The message says what the cell did to it."""


def _spell_of_work() -> None:
    sum(k * k for k in range(100_000))


class Session:
    def __init__(self, manager: Any, client: Any) -> None:
        self.manager, self.client = manager, client

    def run(self, cell: str, seconds: float, progress: Callable[[], int]) -> str:
        """Says what went wrong, if anything did. The cell's time starts afresh whenever `progress` has risen."""
        self.client.execute(cell, allow_stdin=False, stop_on_error=False)
        if reply := self._patiently(seconds, progress):
            return f"raised {reply['ename']}" if reply["status"] == "error" else ""
        self.manager.interrupt_kernel()
        if self._patiently(seconds, progress):
            return "timed out"
        raise Lost("timed out")

    def _patiently(self, seconds: float, progress: Callable[[], int]) -> dict[str, Any] | None:
        before = progress()
        while not (reply := self._wait(seconds) or self._work()) and progress() > before:
            before = progress()
        return reply

    def _wait(self, seconds: float) -> dict[str, Any] | None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            if reply := self._reply(within=0.2):
                return reply
        return None

    def _work(self) -> dict[str, Any] | None:
        """A clock would cost marks on a slow or busy machine. This work is slowed just as much as the cell is."""
        for _ in range(GRACE):
            _spell_of_work()
            if reply := self._reply(within=0):
                return reply
        return None

    def _reply(self, within: float) -> dict[str, Any] | None:
        with suppress(Empty):
            return self.client.get_shell_msg(timeout=within)["content"]
        if not self.manager.is_alive():
            raise Lost("crashed Python")
        return None


@contextmanager
def session_in(folder: str) -> Iterator[Session]:
    """On this very Python. We take none of its output, of which a runaway cell could make any amount."""
    manager = KernelManager(kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    manager.start_kernel(cwd=folder, env=os.environ | NO_GPU, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    client = manager.client()
    try:
        client.start_channels(iopub=False, stdin=False, hb=False, control=False)
        yield Session(manager, client)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
