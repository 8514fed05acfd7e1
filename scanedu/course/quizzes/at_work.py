"""The quizzes of chapters 11 to 13."""

import numpy as np

from scanedu.course.questions import Question, choose, predict
from scanedu.kernels import (
    ladder,
    tuned,
)
from scanedu.kernels.sizes import pieces
from scanedu.primitives.scan import inclusive_scan
from scanedu.primitives.sorting import radix_sort
from scanedu.primitives.traced import trace_scan
from scanedu.uses import runs, text
from scanedu.uses.recurrences import COMPOSE


def page_11() -> list[Question]:
    keys = np.array([6, 3, 4, 1, 2])
    once, twice = (radix_sort(np.uint8(keys % size), keys)[1] for size in (2, 4))
    return [
        predict(
            f"What is `{keys.tolist()}` after a pass on the lowest bit?",
            once,
            "The even keys come first, and each group keeps its order.",
            {"That takes all the passes.": np.sort(keys)},
        ),
        predict(
            "And after the pass on the next bit?",
            twice,
            "They are now in order of their lowest two bits, that is, of `key % 4`.",
            {"One more pass is needed for that.": np.sort(keys)},
        ),
        choose(
            "Why can't threads claim their places in a pass with an atomic counter for each digit?",
            ("The pass would not be stable", "They would arrive in any order, and undo the earlier passes."),
            ("Two might get the same place", "An atomic never hands out the same number twice."),
            ("It would only be slower", "It would be wrong too, from the second pass on."),
        ),
        choose(
            "How do we make a negative float's bits sort correctly?",
            ("Flip them all", "A larger size must come earlier, and the sign bit must fall below the positive keys'."),
            ("Flip the sign bit", "That suits integers. Here it would put −1 before −2."),
            ("Leave them alone", "The sign bit would put it after all the positive keys."),
        ),
    ]


def page_12() -> list[Question]:
    maps = [2, 3], [1, 4]
    forward, backward = (inclusive_scan(maps, COMPOSE, reverse=reverse) for reverse in (False, True))
    line, pixels = 'a,"b,""c",d', np.array([4, 4, 1, 4, 4, 4])
    return [
        predict(
            "First `h = 2 * h + 1`, and then `h = 3 * h + 4`. Give the a and b of the one map that does both.",
            [half[-1] for half in forward],
            "Put the first into the second: 3(2h + 1) + 4.",
            {"That applies them in the other order.": [half[0] for half in backward]},
        ),
        predict(
            f"At which positions, counting from 0, are the commas that separate the fields of `{line}`?",
            text.separators(line),
            "A comma counts if an even number of quotes come before it.",
            {"One of those is inside quotes.": np.flatnonzero(text.among(line, ","))},
        ),
        predict(
            f"What are the lengths of the runs of `{pixels.tolist()}`?",
            runs.encode(pixels)[1],
            "A run ends wherever the value changes.",
            {"Those are their values.": runs.encode(pixels)[0]},
        ),
        choose(
            "Why does the scan of `h = 3 * h - 2` lose precision where the loop does not?",
            ("It forms huge products that must cancel", "The loop only ever holds values of h."),
            (
                "Composing maps is not associative",
                "It is, in exact arithmetic. The trouble is the size of what is rounded.",
            ),
            ("It does more operations", "It does, but with a factor below 1 those do no harm."),
        ),
    ]


def page_13a() -> list[Question]:
    n, seconds = 50_000_000, 0.002
    moved = trace_scan(tuned.scan, np.ones(8, np.int32), dtype="int32")[1].cost.words // 8 * 4 * n
    return [
        predict(
            f"A single-pass scan of {n:,} `int32` takes {seconds * 1e3:g} ms. How many GB/s is that?",
            moved / seconds / 1e9,
            "Each element is four bytes read and four written.",
            {
                "That counts the reads alone.": moved / seconds / 2e9,
                "That is billions of elements a second.": n / seconds / 1e9,
            },
        ),
        choose(
            "At 2,000 elements, Hillis-Steele beats the tree in global memory. Why?",
            ("It has half the launches", "At that size, latency is nearly all the time there is."),
            ("It does less work", "It does several times more."),
            ("It moves fewer words", "It moves more. The traffic is just too small to matter."),
        ),
        choose(
            "A scan of 2 MB, repeated, seems to beat the card's bandwidth. What is the likely cause?",
            ("The data stays in the cache", "Clear it between runs, or use a larger array."),
            ("The scan moves fewer bytes than a copy", "It must read and write every element too."),
            ("The first run compiled the kernel", "That would make it look slower."),
        ),
        choose(
            "Which length is the worst for a tree in global memory?",
            ("Just above a power of two", "It is padded to nearly twice its length."),
            ("Just below a power of two", "That needs almost no padding. It tests whether the last tile is right."),
            ("A power of two", "That needs no padding at all."),
        ),
    ]


def page_13b() -> list[Question]:
    narrow, wide = (
        trace_scan(step._replace(threads=32, items=20).scan, np.ones(640), dtype="int32")[1].cost.requests
        for step in (ladder.RAKING, ladder.VECTORS)
    )
    return [
        predict(
            "A warp reads and writes a tile of 640 `int32`, 16 bytes a lane at a time. How many requests is that?",
            wide,
            "One request moves 32 lanes × 4 elements.",
            {"That is item by item.": narrow, "The stores count too.": wide // 2},
        ),
        choose(
            "The scan of 8c already moves 2n words. Why is it slower than a copy?",
            ("Too few loads are in flight", "Its threads ask for little, and then spend long at barriers."),
            ("It does too many additions", "Additions are nearly free beside memory."),
            ("Its loads are not coalesced", "They are: neighbouring threads load neighbouring elements."),
        ),
        choose(
            "Why does the last step need no fence?",
            ("Flag and value travel together", "One can't be seen without the other."),
            ("A whole warp looks back", "That shortens the walk, but orders nothing."),
            ("Its polls are atomic", "That makes each one fresh, but orders no other access."),
        ),
        choose(
            "What would `items[k]` cost if `k` came from the data?",
            (
                "The array would leave the registers",
                "A register can't be chosen at run time, so it would go to slow memory.",
            ),
            ("A bank conflict", "Banks belong to shared memory. This array is the thread's own."),
            ("Nothing", "Only with constant indices can each element be a register."),
        ),
    ]


def page_13c() -> list[Question]:
    n, threads = 1000, 256
    return [
        predict(
            f"How many blocks of {threads} threads give each of {n:,} elements a thread?",
            pieces(n, threads),
            "The division rounds up, and the last block has spare threads.",
            {"That rounds down, and leaves the last elements without a thread.": n // threads},
        ),
        choose(
            "A single-pass scan is right on its first call, and wrong on its second. What is the likely cause?",
            ("Its flags were not cleared", "A block then takes the last call's message for a new one."),
            ("Its grid is too small", "That would spoil the first call too."),
            ("It was compiled twice", "A kernel is compiled once for each type, and that changes no result."),
        ),
        choose(
            "Nsight Compute shows a scan using nearly all of the card's bandwidth. What can still make it faster?",
            ("Moving fewer bytes", "It is memory-bound, so only less traffic helps, as from fusing."),
            ("Fewer additions", "They are already hidden behind the wait for memory."),
            ("Higher occupancy", "That hides latency, but the memory is busy already."),
        ),
        choose(
            "`racecheck` finds nothing in your look-back. What has it not looked at?",
            ("The messages between blocks", "It watches shared memory, and those travel through global memory."),
            ("The block scan", "That is in shared memory, which is just what it watches."),
            ("Nothing", "A missing fence between blocks is beyond it. The emulator's trace does look for that."),
        ),
    ]
