"""Problems to work on paper, and their key, which comes from running the kernels."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from scanedu.course.levels import levels
from scanedu.display.elements import style_sheet
from scanedu.display.shown import Shown, node, paragraph
from scanedu.emulator.launching import record
from scanedu.kernels import blelloch
from scanedu.primitives.images import box_sum, integral_image
from scanedu.primitives.movement import scatter
from scanedu.primitives.packing import pack
from scanedu.primitives.scan import exclusive_scan
from scanedu.primitives.segmented import segmented_scan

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


def problems(seed: int) -> list[Problem]:
    if seed < 0:
        raise ValueError(f"The seed must be 0 or more, not {seed}.")
    random = np.random.default_rng(seed)
    with record():
        return [make(random) for make in (_sweeps, _pack, _segments, _scatter, _box)]


def paper_html(seed: int) -> str:
    """The sheet, and then the key on a page of its own."""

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
