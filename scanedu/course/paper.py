"""Problems to work on paper, and their key, which comes from running the kernels."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numba import cuda

from scanedu.course.levels import levels
from scanedu.devices.base import Array
from scanedu.display.elements import style_sheet
from scanedu.display.shown import Shown, node, paragraph
from scanedu.emulator.launching import record, trace
from scanedu.kernels import blelloch, reduce_then_scan, scan_then_propagate
from scanedu.kernels.broken import EmulatorOnly
from scanedu.primitives.images import box_sum, integral_image
from scanedu.primitives.movement import scatter
from scanedu.primitives.packing import pack
from scanedu.primitives.scan import exclusive_scan, inclusive_scan
from scanedu.primitives.segmented import segmented_scan
from scanedu.primitives.traced import trace_scan

Rows = list[tuple[str, Any]]  # each a name and its cells
Problem = tuple[str, Rows, Rows]  # the task, what is given, and the answer


def _sweeps(random: np.random.Generator) -> Problem:
    (_, x, _), *others = levels(blelloch.scan_tiles, random.integers(0, 10, 8), inclusive=False)
    task = "Run Blelloch's exclusive sum. Write the whole array after each level."
    return task, [("x", x)], [(title.lower(), cells) for title, cells, _ in others]


def _pack(random: np.random.Generator) -> Problem:
    x = random.permutation(9)[:8] + 1
    flags, kept = x % 2, pack(x, x % 2).tolist()
    answer = [("flags", flags), ("offsets", exclusive_scan(flags)), ("result", kept + [""] * (8 - len(kept)))]
    return "Pack the odd values. Leave the unused cells of the result empty.", [("x", x)], answer


def _segments(random: np.random.Generator) -> Problem:
    x, heads = random.integers(1, 10, 8), np.isin(np.arange(8), [0, *random.choice(range(2, 8), 2, replace=False)])
    answer = [
        (name, segmented_scan(x, heads=heads, exclusive=name == "exclusive")) for name in ("inclusive", "exclusive")
    ]
    return "Find both segmented sums.", [("x", x), ("heads", heads.astype(int))], answer


def _scatter(random: np.random.Generator) -> Problem:
    values, indices = random.permutation(9)[:6] + 1, random.integers(0, 5, 6)  # six into five must collide
    winners: list[set] = [set() for _ in range(5)]
    for turn in range(6):  # any writer may be the last, so let each one be
        for slot, value in enumerate(scatter(np.roll(values, turn), np.roll(indices, turn), 5)):
            winners[slot].add(value)
    answer: Rows = [(rule, scatter(values, indices, 5, collisions=rule)) for rule in ("priority", "merge")]
    answer.append(("atomic", [" or ".join(map(str, sorted(each))) for each in winners]))
    try:
        answer.append(("permutation", scatter(values, indices, 5, collisions="permutation")))
    except ValueError:
        answer.append(("permutation", ["error", "", "", "", ""]))
    task = "Scatter into 5 slots that hold 0, under each rule. Merge by addition. List every possibility for atomic."
    return task, [("values", values), ("indices", indices)], answer


def _box(random: np.random.Generator) -> Problem:
    image, top, left = random.integers(1, 7, (3, 4)), 1, random.integers(1, 3)
    table, right = integral_image(image), random.integers(left + 1, 4)
    task = f"Make the integral image. Use it to sum rows {top} to 2, columns {left} to {right}, counting from 0."
    answer: Rows = [(f"table row {k}", row) for k, row in enumerate(table)]
    corners = [table[2, right], table[top - 1, right], table[2, left - 1], table[top - 1, left - 1]]
    answer += [("the four reads", corners), ("the sum", [box_sum(table, top, left, 2, right)])]
    return task, [(f"image row {k}", row) for k, row in enumerate(image)], answer


def _traffic(random: np.random.Generator) -> Problem:
    tile = int(random.choice([8, 16]))
    n, answer = tile * random.integers(3, 9), []
    for name, plan in [("scan, propagate", scan_then_propagate), ("reduce, scan", reduce_then_scan)]:
        _, run = trace_scan(plan.scan, np.ones(n), inclusive=False, tile_size=tile)
        answer.append((name, [launch.cost.words for launch in run.launches]))
    task = (
        f"Scan {n} elements in tiles of {tile}, by both three-phase plans. How many words of global memory does each "
        "phase move? A prefix that a whole block reads counts once."
    )
    return task, [("phase", [1, 2, 3])], answer


def _look_back(random: np.random.Generator) -> Problem:
    totals, nearest = random.integers(1, 10, 7), random.integers(2, 5)
    prefixes = inclusive_scan(totals, algorithm="lookback")
    flags = ["P" if k in (0, nearest) else "A" for k in range(6)]
    values = [prefixes[k] if flag == "P" else totals[k] for k, flag in enumerate(flags)]
    task = f"Tile 6, whose total is {totals[6]}, looks back and finds these messages. Tick those that it reads."
    answer: Rows = [
        ("it reads", ["✓" if k >= nearest else "" for k in range(6)]),
        ("exclusive prefix", [prefixes[5]]),
        ("its A, then P", [totals[6], prefixes[6]]),
    ]
    return task, [("tile", range(6)), ("flag", flags), ("value", values)], answer


@EmulatorOnly
def _write_shared(cells: Array) -> None:
    tile = cuda.shared.array(1056, np.int32)
    tile[cells[cuda.threadIdx.x]] = 1


@EmulatorOnly
def _write_global(out: Array, first: int, stride: int) -> None:
    out[first + stride * cuda.threadIdx.x] = 1


def _banks(random: np.random.Generator) -> Problem:
    strides = [1, random.choice([2, 4]), random.choice([3, 5, 7]), random.choice([8, 16]), 32]
    plain = np.outer(strides, np.arange(32))
    answer: Rows = [
        (name, [1 + trace(_write_shared, 1, 32, cells).cost.bank_conflicts for cells in each])
        for name, each in [("plain", plain), ("padded", plain + plain // 32)]
    ]
    task = (
        "Lane t of a warp writes word i = stride × t of shared memory, which has 32 banks. "
        "How many passes does that take? And with padding, when the word is i + i // 32?"
    )
    return task, [("stride", strides)], answer


def _sectors(random: np.random.Generator) -> Problem:
    firsts = [0, random.integers(1, 8), 0, 0, 0]
    strides = [1, 1, random.integers(2, 5), 8, random.integers(9, 33)]
    runs = [trace(_write_global, 1, 32, np.zeros(1024, np.int32), *each) for each in zip(firsts, strides, strict=True)]
    task = (
        "Lane t of a warp writes out[first + stride × t], an int32, and out[0] starts a sector. "
        "How many 32-byte sectors does the warp touch?"
    )
    return task, [("first", firsts), ("stride", strides)], [("sectors", [run.cost.sectors for run in runs])]


def problems(seed: int) -> list[Problem]:
    if seed < 0:
        raise ValueError(f"The seed must be 0 or more, not {seed}.")
    random = np.random.default_rng(seed)
    with record():
        makers = (_sweeps, _pack, _segments, _scatter, _box, _traffic, _look_back, _banks, _sectors)
        return [make(random) for make in makers]


def paper_html(seed: int) -> str:
    """The sheet, and then the key, which starts a new page."""

    def row(name: str, cells: Iterable, kind: str) -> Shown:
        boxes = [node("td", "" if kind == "blank" else str(cell), class_=kind) for cell in cells]
        return node("tr", node("th", name), *boxes)

    made, sheet = problems(seed), style_sheet("course/static/paper.css")
    for title, kind in [("Problems", "blank"), ("Key", "key")]:
        items = []
        for task, given, answer in made:
            rows = [row(*each, "given") for each in given] + [row(*each, kind) for each in answer]
            items.append(node("li", paragraph(task), node("table", *rows)))
        sheet += node("div", node("h2", f"{title}: sheet {seed}"), node("ol", *items), class_="scanedu-paper")
    return sheet.markup
