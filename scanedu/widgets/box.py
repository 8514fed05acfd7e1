"""A rectangle to drag. The kernel answers every possible box in one launch, and the page looks up what it did."""

from collections import defaultdict
from itertools import combinations_with_replacement, product
from typing import Any

import numpy as np

from scanedu.emulator.events import Access, Apply, Event, Site, accesses_in
from scanedu.emulator.launching import record
from scanedu.primitives.images import box_sum, integral_image
from scanedu.widgets.player.animation import Player
from scanedu.widgets.scenes.frames import MOST_ELEMENTS, as_text, frame
from scanedu.widgets.source import phase


def drag_a_box(image: Any, start: tuple[int, int, int, int]) -> Player:
    """A player for box_sum on a small grey image. The box starts at (top, left, bottom, right)."""
    image = np.asarray(image)
    if image.ndim != 2 or not 2 <= min(image.shape) <= image.size <= MOST_ELEMENTS:
        raise ValueError(f"drag_a_box needs a grey image of 2 x 2 to {MOST_ELEMENTS} pixels, not {image.shape}.")
    table = integral_image(image, device="emulator")
    box_sum(table, *start, device="emulator")  # refuses a box that is not in the image
    spans = (combinations_with_replacement(range(length), 2) for length in image.shape)
    boxes = [(top, left, bottom, right) for (top, bottom), (left, right) in product(*spans)]
    with record() as run:
        box_sum(table, *np.transpose(boxes))
    launch = run.launches[-1]

    by_thread: dict[int, list[Event]] = defaultdict(list)
    for event in launch.events:
        by_thread[event.block * launch.threads + event.thread].append(event)
    reads = {box: _table_reads(by_thread[q], run.memory_of(table)) for q, box in enumerate(boxes)}
    lines = {load.site.line: load.site for corners in reads.values() for load, _, _ in corners}
    sites = [lines[line] for line in sorted(lines)]
    frames = [frame("The box", "drag across the image, or focus it and use the arrow keys, with Shift to resize.")]
    frames += [frame(*phase(site), [site]) for site in sites]
    answers = {
        ",".join(map(str, box)): [
            (sorted(lines).index(load.site.line) + 1, load.index, sign, as_text(total)) for load, sign, total in corners
        ]
        for box, corners in reads.items()
    }
    panel = {"shape": image.shape, "box": [*map(int, start)], "answers": answers, "frames": frames}
    panel |= {"image": [*map(as_text, image.flat)], "table": [*map(as_text, table.flat)]}
    panel |= {
        "title": "",
        "summary": "Drag across the image, or focus it and use the arrow keys.",
        "kernels": [Site(launch.code, 0)],
    }
    return Player({"view": "box"}, [{"settings": {}, "panels": [panel]}])


def _table_reads(events: list[Event], table: object) -> list[tuple[Access, int, Any]]:
    """One thread's loads from the table, each with its sign and the total after it."""
    uses = {event.origins[1]: event for event in events if isinstance(event, Apply)}
    loads = [access for access in accesses_in(events) if access.memory is table]
    return [
        (load, -1 if load in uses and uses[load].name == "sub" else 1, uses.get(load, load).value) for load in loads
    ]
