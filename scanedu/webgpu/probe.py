"""Finds out whether an adapter's subgroups are warps: 32 lanes, in their threads' order. WGSL promises neither."""

from scanedu.webgpu.adapters import Adapter, AdapterError, Dispatch

PROBE = """
@group(0) @binding(1) var<storage, read_write> in_place: atomic<i32>;
@compute @workgroup_size(128)
fn main(
    @builtin(local_invocation_index) thread: u32,
    @builtin(subgroup_invocation_id) lane: u32,
    @builtin(subgroup_size) lanes: u32,
) {
    let first = subgroupShuffle(thread, 0u);
    if lanes == LANES && lane == thread % LANES && first == thread - lane { atomicAdd(&in_place, 1); }
}"""


def has_warps(adapter: Adapter, lanes: int = 32) -> bool:
    if adapter.facts.subgroups is None:
        return False
    try:
        pipeline = adapter.compile("the probe", f"{adapter.facts.subgroups}\nconst LANES = {lanes};{PROBE}", [True])
    except AdapterError:  # it has subgroups, but not these operations
        return False
    count, found = adapter.allocate(4), bytearray(4)
    adapter.run([Dispatch(pipeline, (count,), (1, 1, 1), 0, 256)], bytes(256))
    adapter.read(count, 0, memoryview(found))
    adapter.free(count)
    return int.from_bytes(found, "little") == 128
