"""CUDA's barrier orders global memory too. WGSL has a second one for that, so we find where it is needed."""

from itertools import product

from scanedu.webgpu.code.statements import Access, Barrier, Loop, Statement, walk


def ordering_global_memory(statements: list[Statement]) -> set[Barrier]:
    """The barriers that may stand between two accesses to one buffer, unless those are both loads or both atomics."""
    everything = list(walk(statements))
    loops = [set(walk([each])) for each in everything if isinstance(each, Loop)]
    found = set()
    for k, barrier in enumerate(everything):
        if not isinstance(barrier, Barrier):
            continue
        around = [each for loop in loops if barrier in loop for each in loop]
        before, after = _uses(everything[:k] + around), _uses(everything[k:] + around)
        for (memory, kind), (other_memory, other_kind) in product(before, after):
            if memory is other_memory and (kind != other_kind or kind == "store"):
                found.add(barrier)
    return found


def _uses(statements: list[Statement]) -> set[tuple]:
    accesses = [each for each in statements if isinstance(each, Access) and each.memory.space == "global"]
    return {(each.memory, each.kind if each.kind in ("load", "store") else "atomic") for each in accesses}
