"""What to change in a kernel. Each finder weighs the work that its cure would save, as lines.py weighs all work."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from scanedu.emulator.events import WARP, Access, Site, accesses_in
from scanedu.emulator.profile.lines import ATOMIC, SECTOR, WARP_AT_A_BARRIER, Line
from scanedu.emulator.profile.waiting import waits_in_a_row
from scanedu.emulator.requests import requests, sectors
from scanedu.phrases import counted

if TYPE_CHECKING:
    from scanedu.emulator.profile.kernels import KernelProfile

MOST_FINDINGS = 3
WORTH_SAYING = 0.12  # of a kernel's weight
CROWD = 8  # atomics that wait for one cell
LONG = 16  # passes of one thread alone
ITEMS = 8  # that a thread might take
HANDOVER = 200  # the weight of a message from one block to the next


class Kind(NamedTuple):
    title: str
    page: str
    section: str  # of that page, which teaches it


KINDS = {
    "uncoalesced": Kind("Uncoalesced access", "04a-gather", "The cost is in the addresses"),
    "bank conflicts": Kind("Bank conflicts", "06-inside-a-block", "Banks"),
    "idle lanes": Kind("Idle lanes", "03b-other-trees", "Why less work can take longer"),
    "crowded atomic": Kind("A crowded atomic", "04b-scatter", "Atomics take turns"),
    "read again": Kind("Data read again", "02-scan-in-log-n-steps", "Blocks, warps, shared memory and barriers"),
    "barriers": Kind("Little work between barriers", "06-inside-a-block", "Several elements a thread"),
    "serial": Kind("A serial stretch", "02-scan-in-log-n-steps", "The kernel"),
    "chain": Kind("A chain of waiting blocks", "08b-looking-back", "Two messages"),
}


@dataclass(frozen=True)
class Finding:
    kind: str
    site: Site
    count: int
    best: int
    unit: str  # of those two
    cure: str
    waste: float

    @property
    def line(self) -> int:
        return self.site.line

    @property
    def chapter(self) -> str:
        kind = KINDS[self.kind]
        return f"Chapter {kind.page.partition('-')[0].lstrip('0')}, {kind.section}"

    @property
    def counts(self) -> str:
        return f"{self.count:,} {self.unit}, where {self.best:,} would do."

    def __str__(self) -> str:
        return f"{KINDS[self.kind].title}, at {self.site}: {self.counts} {self.cure} See {self.chapter}."


def findings_of(kernel: "KernelProfile") -> list[Finding]:
    """The worst of each kind."""
    finders = _uncoalesced, _conflicts, _idle, _crowded, _read_again, _barriers, _serial, _chain
    worst = [max(finder(kernel), key=lambda finding: finding.waste, default=None) for finder in finders]
    found = [finding for finding in worst if finding and finding.waste >= WORTH_SAYING * kernel.weight]
    return sorted(found, key=lambda finding: -finding.waste)[:MOST_FINDINGS]


def _uncoalesced(kernel: "KernelProfile") -> Iterator[Finding]:
    lines = [line for line in kernel.lines if line.sectors >= 1.75 * line.fewest_sectors > 0]
    if not lines:
        return
    worst = max(lines, key=lambda line: line.sectors - line.fewest_sectors)
    first, *_ = request = worst.most_scattered
    gaps = Counter(later.index - earlier.index for earlier, later in pairwise(request))
    gap, times = gaps.most_common(1)[0]
    if first.memory.data.dtype.names:
        cure = f"A request takes one field from each record, for `{first.array}`. Give each field an array of its own."
    elif abs(gap) > 1 and 2 * times >= gaps.total():
        cure = (
            f"Neighbouring lanes are {abs(gap):,} elements apart in `{first.array}`. Let `threadIdx.x` pick "
            "neighbouring elements, or move them in order and rearrange them in shared memory."
        )
    else:
        cure = f"The lanes are scattered over `{first.array}`. Sort the indices, or store the data in order of use."
    waste = SECTOR * sum(line.sectors - line.fewest_sectors for line in lines)
    yield Finding("uncoalesced", worst.site, worst.sectors, worst.fewest_sectors, "sectors", cure, waste)


def _conflicts(kernel: "KernelProfile") -> Iterator[Finding]:
    lines = [line for line in kernel.lines if line.bank_conflicts > 0.4 * line.wavefronts]
    if lines:
        worst = max(lines, key=lambda line: line.bank_conflicts)
        cure = (
            f"Several lanes want one bank of `{worst.most_conflicted[0].array}`. Let neighbouring lanes take "
            "neighbouring cells, or pad the array so that the stride between lanes is odd."
        )
        best, waste = worst.wavefronts - worst.bank_conflicts, sum(line.bank_conflicts for line in lines)
        yield Finding("bank conflicts", worst.site, worst.wavefronts, best, "passes through shared memory", cure, waste)


def _idle(kernel: "KernelProfile") -> Iterator[Finding]:
    """A warp takes as long for one lane as for all."""

    def waste(line: Line) -> float:
        return (line.runs + line.wavefronts + line.requests) * (1 - line.fewest_runs / line.runs)

    if lines := [line for line in kernel.lines if line.runs >= 1.5 * line.fewest_runs > 0]:
        worst = max(lines, key=waste)
        cure = (
            f"The warps diverge, and run it with {worst.active_lanes:.3g} active lanes on average. Give the work to "
            "threads that lie side by side, so that a whole warp takes the same branch, and makes as many passes."
        )
        yield Finding(
            "idle lanes",
            worst.site,
            worst.runs,
            worst.fewest_runs,
            "runs of a warp through it",
            cure,
            sum(map(waste, lines)),
        )
    launch = max(kernel.launches, key=lambda launch: launch.blocks)
    filled = launch.threads / (WARP * math.ceil(launch.threads / WARP))
    if launch.blocks >= WARP and filled <= 0.75 and kernel.lines:
        worst = max(kernel.lines, key=lambda line: line.runs)
        cure = (
            f"A block of {counted(launch.threads, 'thread')} leaves part of a warp empty. Make it a multiple of {WARP}."
        )
        best = math.ceil(worst.runs * filled)
        yield Finding(
            "idle lanes", worst.site, worst.runs, best, "runs of a warp through it", cure, kernel.weight * (1 - filled)
        )


def _crowded(kernel: "KernelProfile") -> Iterator[Finding]:
    """A block can combine its atomics for one cell of global memory, and a warp those for one of shared memory."""
    queues: dict[Site, list[int]] = defaultdict(list)
    spaces: dict[Site, Access] = {}
    cells: dict[Site, set[int]] = defaultdict(set)
    for launch in kernel.launches:
        groups = [accesses_in(launch.events, "global", "atomic"), *requests(launch.events, "shared", ("atomic",))]
        for group in groups:
            for (site, *_), length in Counter(
                (each.site, each.block, each.memory, each.address) for each in group
            ).items():
                queues[site].append(length)
            for each in group:
                spaces[each.site] = each
                cells[each.site].add(each.address)
    for site, lengths in queues.items():
        count, best, is_global = sum(lengths), len(lengths), spaces[site].memory.space == "global"
        if is_global and count >= 1.5 * best and count >= CROWD * len(cells[site]):
            how = "Combine each block's values in shared memory first, and make one atomic a block for each cell."
        elif sum(length for length in lengths if length >= CROWD) > count / 2:
            how = (
                "Let each thread combine several values in variables or a local array first, or each warp by shuffles."
            )
        else:
            continue
        cure = f"They take turns on cells of `{spaces[site].array}`. {how}"
        yield Finding("crowded atomic", site, count, best, "atomics", cure, ATOMIC * (count - best))


def _read_again(kernel: "KernelProfile") -> Iterator[Finding]:
    loads, weights, again = Counter[str](), Counter[str](), defaultdict[str, Counter[Site]](Counter)
    for in_global in kernel.in_global:
        seen: set[tuple] = set()
        for request in filter(lambda request: request[0].kind == "load", in_global):
            first, cells = request[0], {(each.block, each.memory, each.address) for each in request}
            loads[first.array] += len(cells)
            weights[first.array] += SECTOR * sectors(request)
            again[first.array][first.site] += len(cells & seen)
            seen |= cells
    for array, count in loads.items():
        best = count - again[array].total()
        if count >= 1.9 * best > 0:
            cure = (
                f"A block reads the same elements of `{array}` again, and only a cache can soften that. Load each "
                "once, into a variable, or into shared memory if other threads need it."
            )
            site = again[array].most_common(1)[0][0]
            yield Finding("read again", site, count, best, "words read", cure, weights[array] * (1 - best / count) / 2)


def _barriers(kernel: "KernelProfile") -> Iterator[Finding]:
    stops = sum(line.warps_at_barriers for line in kernel.lines)
    count, blocks = sum(line.barriers for line in kernel.lines), sum(launch.blocks_run for launch in kernel.launches)
    in_global = sum(line.requests for line in kernel.lines)
    in_shared = sum(line.wavefronts - line.bank_conflicts for line in kernel.lines)
    has_more_to_take = any(launch.blocks >= 4 for launch in kernel.launches)
    if has_more_to_take and count >= 4 * blocks and in_global < stops / 2 and in_global + in_shared < 4 * stops:
        worst = max(kernel.lines, key=lambda line: line.barriers)
        cure = (
            f"A warp makes only {(in_global + in_shared) / stops:.2g} accesses from one barrier to the next. Give "
            f"each thread {ITEMS} elements to loop over by itself, so that the same barriers serve them all."
        )
        waste = WARP_AT_A_BARRIER * stops * (1 - 1 / ITEMS)
        yield Finding(
            "barriers", worst.site, count, math.ceil(count / ITEMS), "barriers for these elements", cure, waste
        )


def _serial(kernel: "KernelProfile") -> Iterator[Finding]:
    """A thread that looks at other blocks' messages is left to the next finder."""
    for launch in kernel.launches:
        lookers = {poll.block for poll in accesses_in(launch.events, "global", "poll")}
        alone: dict[Site, Counter[int]] = defaultdict(Counter)
        for (block, start, _), crew in launch.crews.items():
            alone[start][block] += crew.bit_count() == 1 and block not in lookers
        for start, blocks in alone.items():
            lines = [kernel.by_place.at(Site(start.code, number)) for number in launch.stretches[start]]
            if (passes := max(blocks.values())) >= LONG and 2 * blocks.total() > lines[0].runs / len(kernel.launches):
                cure = "One thread does it all, while the rest of its block waits. Share it out, with a tree or a scan."
                worst, waste = max(lines, key=lambda line: line.weight), 2 * sum(line.weight for line in lines)
                yield Finding(
                    "serial", worst.site, passes, math.ceil(math.log2(passes)), "passes in a row", cure, waste
                )


def _chain(kernel: "KernelProfile") -> Iterator[Finding]:
    for launch in kernel.launches:
        waits = [poll for poll in accesses_in(launch.events, "global", "poll") if _is_a_wait(poll)]
        if waits and (depth := waits_in_a_row(launch, waits)) >= max(3, launch.blocks_run / 2):
            cure = (
                "Each block waits for the one before, and only then publishes anything. Let it publish its own total "
                "first, and look back over the others' totals."
            )
            waste = HANDOVER * depth + kernel.weight / 2
            yield Finding("chain", waits[-1].site, depth, 1, "waits in a row", cure, waste)


def _is_a_wait(poll: Access) -> bool:
    _, passes = poll.route
    return passes is not None and passes[1].is_while
