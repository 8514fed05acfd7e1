"""The quizzes of chapters 1 to 3."""

import numpy as np

from scanedu.course.levels import levels
from scanedu.course.questions import Question, choose, fill_in, predict
from scanedu.kernels import (
    blelloch,
    blelloch_global,
    brent_kung,
    hillis_steele,
    sklansky,
)
from scanedu.primitives.scan import exclusive_scan, inclusive_scan
from scanedu.primitives.traced import trace_scan


def page_1() -> list[Question]:
    x = [2, 5, 0, 3]
    return [
        predict(
            f"What is the exclusive sum of `{x}`?",
            exclusive_scan(x),
            "Each result is the total of everything before its element.",
            {
                "That is the inclusive scan, which takes each element in.": inclusive_scan(x),
                "That is the n + 1 form. The exclusive scan stops before the total.": exclusive_scan(
                    x, include_total=True
                ),
            },
        ),
        choose(
            "What must an operator be, for a parallel scan to agree with the loop?",
            ("Associative", "A tree moves the brackets, and nothing else."),
            ("Commutative", "No scan reorders the elements. `latest` does not commute, and works."),
            ("Associative and commutative", "That is more than is needed: the earlier value always stays on the left."),
            ("Invertible", "An inverse is needed only to undo a scan. `max` has none."),
        ),
        choose(
            "From which inclusive scan can you always get the input back exactly?",
            ("A sum of integers", "Subtraction undoes it, even where the sums have wrapped."),
            ("A running maximum", "`[5, 1]` and `[5, 4]` have the same one."),
            ("A sum of floats", "A small element beside a large total is rounded away."),
            ("Any of them", "Differences need an inverse, and exact arithmetic."),
        ),
        choose(
            "We set `B[0] = 0`, and run `B[i] = B[i-1] + A[i-1]` upwards. What is `B` if it is the same array as `A`?",
            ("All zeros", "Each element is overwritten before it is read, so the loop only ever adds zeros."),
            ("The exclusive scan", "It would be, with two arrays. Here `A[0]` is already 0 when it is read."),
            ("The inclusive scan", "Its first result would be `A[0]`, which is gone."),
        ),
    ]


def page_2() -> list[Question]:
    steps = levels(hillis_steele.scan_tiles, [2, 4, 1, 3, 0, 5, 2, 1])
    cost = trace_scan(hillis_steele.scan_tiles, np.ones(16), tile_size=16)[1].cost
    return [
        fill_in(
            "This is a tile after the first step of Hillis-Steele. Fill in the second step.",
            steps[1],
            steps[2],
            "Each cell adds the old value of the cell two places to its left.",
        ),
        predict(
            "How many operations does Hillis-Steele need for 16 elements?",
            cost.operations,
            "The step with distance d has n − d of them, for d = 1, 2, 4 and 8.",
            {
                "That is the number of steps.": cost.steps,
                "The first d cells of each step are already done.": 16 * cost.steps,
            },
        ),
        choose(
            "A step of a two-buffer scan reads `new[t] += old[t - d]`. What is wrong with it?",
            ("`new[t]` is stale", "It holds a value from two steps ago. Both operands must come from `old`."),
            ("It races", "Each thread writes its own cell of one array, and reads from the other."),
            ("Nothing", "`+=` reads `new[t]`, which the last step did not write."),
        ),
        choose(
            "With n on a log axis, the loop's time curves steeply upwards, doubling at each tick. What is that?",
            ("Time in proportion to n", "Each tick of the axis doubles n, and so doubles the time."),
            ("Exponential time", "It is exponential in the position along the axis, which is log n."),
            ("n log n time", "The loop does one operation for each element. The curve comes from the axis."),
        ),
        choose(
            "Hillis-Steele does n log n work where the loop does n. In this book's terms, it is",
            (
                "efficient, but not optimal",
                "Its overhead is log n: more than a constant, and at most a power of log n.",
            ),
            ("optimal", "That needs work in proportion to the loop's. Few steps don't make it so."),
            ("neither", "GPU papers say “not work-efficient”, but their word means our “optimal”."),
        ),
        choose(
            "On an idle GPU, you record an event, launch a tiny kernel, and record another. What lies between the two?",
            ("Mostly Python's time", "The GPU reaches the first event at once, and then waits for the launch."),
            ("Only the kernel's time", "Only if all three were queued before the GPU reached the first."),
            (
                "No time, since a launch does not wait",
                "Python does not wait, but the second event is behind the kernel.",
            ),
        ),
    ]


def page_3a() -> list[Question]:
    tree = levels(blelloch.scan_tiles, [2, 4, 1, 3, 0, 5, 2, 1], inclusive=False)
    cost = trace_scan(blelloch.scan, np.ones(32), inclusive=False)[1].cost
    return [
        fill_in(
            "The up-sweep has done its first level. Fill in the second.",
            tree[1],
            tree[2],
            "A node adds its left child, which is two cells to its left.",
        ),
        fill_in(
            "The root has been cleared, and the down-sweep has done its first level. Fill in the second.",
            tree[5],
            tree[6],
            "A left child takes its parent's prefix. A right child takes that, plus the left child's old total.",
        ),
        predict(
            "How many operations does Blelloch's exclusive scan need for 32 elements?",
            cost.operations,
            "Each of the n − 1 inner nodes costs one on the way up, and one on the way down.",
            {"That is one sweep of the two.": cost.operations // 2, "That is the number of steps.": cost.steps},
        ),
        choose(
            "For a scan with `min`, what goes at the root between the sweeps?",
            ("The largest value there is", "Nothing lies to the root's left, so its prefix is the identity."),
            ("0", "That is the identity of addition. Here it would win against every positive element."),
            (
                "The minimum of the tile",
                "That is what the up-sweep left there. A prefix covers only what is to the left.",
            ),
        ),
    ]


def page_3b() -> list[Question]:
    x = [2, 4, 1, 3, 0, 5, 2, 1]
    halves, tree = levels(sklansky.scan_tiles, x), levels(brent_kung.scan_tiles, x)
    launches = trace_scan(blelloch_global.scan, np.ones(16))[1].launches
    threads = [launch.threads for launch in launches if launch.code.co_name == "up_level"]
    return [
        fill_in(
            "Sklansky's network has scanned each half. Fill in its last step.",
            halves[2],
            halves[3],
            "Every cell of the right half adds the left half's total, which is in cell 3.",
        ),
        fill_in(
            "Fill in the last step of Brent and Kung's network.",
            tree[-2],
            tree[-1],
            "Each cell that is not yet finished adds its finished neighbour on the left.",
        ),
        predict(
            "We launch only the threads that work. How many are there at each level of an up-sweep of 16 elements?",
            threads,
            "There is a thread for each node of the level, and each level has half as many.",
            {"That is a thread per element.": [16] * len(threads), "That is the down-sweep.": threads[::-1]},
        ),
        choose(
            "A race-free kernel gives the right sums on many random inputs of one length. What could it still do?",
            ("Swap operands", "Addition commutes, so no sum can show that. Index ranges do, in one run."),
            ("Drop an element, at that length", "Any input in which that element is not 0 would show it."),
            ("Count an element twice, at that length", "That changes the sum, unless the element is 0."),
        ),
    ]
