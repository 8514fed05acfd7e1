"""How long a reader waits for a verdict in the page: python benchmarks/in_page.py

It needs Chromium, and the book built in _build/html. That is served from this machine, to a browser with no cache.
"""

import os
import shutil
import statistics
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright

from scanedu.exercises.definition import DEFINED
from scanedu.exercises.handout.starters import solution

SITE = Path(__file__).resolve().parents[1] / "_build" / "html"


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: Any) -> None:
        pass


def seconds_to_pass(exercise: Any) -> float:
    """From the first touch of its editor."""
    editor = exercise.locator(".editor textarea")
    editor.wait_for()
    start = time.perf_counter()
    editor.fill(solution(DEFINED[exercise.get_attribute("data-exercise")]))
    editor.press("Control+Enter")
    exercise.page.wait_for_function("element => element.querySelector('.passed')", arg=exercise.element_handle())
    return time.perf_counter() - start


def main() -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=str(SITE)))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    first: dict[str, float] = {}
    later: dict[str, float] = {}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        print(f"Chromium {browser.version}, {os.cpu_count()} cores")
        for path in sorted((SITE / "book").glob("[0-9]*.html")):
            page = browser.new_page()
            page.goto(f"http://127.0.0.1:{server.server_port}/book/{path.name}")
            for k, exercise in enumerate(page.locator("[data-exercise]").all()):
                (later if k else first)[str(exercise.get_attribute("data-exercise"))] = seconds_to_pass(exercise)
            page.close()
    for title, seconds in [("A page's first verdict", first), ("A later one", later)]:
        slowest = sorted(seconds, key=seconds.__getitem__, reverse=True)[:3]
        listed = ", ".join(f"{seconds[name]:.1f} s ({name})" for name in slowest)
        print(f"{title}: median {statistics.median(seconds.values()):.1f} s, slowest {listed}")


if __name__ == "__main__":
    main()
