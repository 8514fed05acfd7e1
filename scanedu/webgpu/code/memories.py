"""How each memory is declared, read and written in WGSL."""

from scanedu.webgpu.code.statements import Access, Memory

NATIVE_ATOMICS = {
    **{"add": "atomicAdd", "sub": "atomicSub", "max": "atomicMax", "min": "atomicMin", "exch": "atomicExchange"},
    **{"and_": "atomicAnd", "or_": "atomicOr", "xor": "atomicXor"},
}
# The others are loops around a compare-and-swap. Each gives the new word, from the old one and the operands a and b.
SWAPPING_ATOMICS = {
    "cas": "select(old, b, old == a)",
    "inc": "select(old + 1, 0, u32(old) >= u32(a))",
    "dec": "select(old - 1, a, old == 0 || u32(old) > u32(a))",
    "unsigned_max": "i32(max(u32(old), u32(a)))",
    "unsigned_min": "i32(min(u32(old), u32(a)))",
    "float_add": "bitcast<i32>(bitcast<f32>(old) + bitcast<f32>(a))",
    "float_sub": "bitcast<i32>(bitcast<f32>(old) - bitcast<f32>(a))",
    "float_max": "select(old, a, bitcast<f32>(a) > bitcast<f32>(old))",
    "float_min": "select(old, a, bitcast<f32>(a) < bitcast<f32>(old))",
    "insert": "(old & ~b) | (a & b)",
}
SWAPPING = """\
fn {kind}_in_{memory}(index: i32, a: i32, b: i32) -> i32 {{
    var old = atomicLoad(&{memory}[index]);
    loop {{
        let changed = {rule};
        if changed == old {{ break; }}
        let swap = atomicCompareExchangeWeak(&{memory}[index], old, changed);
        if swap.exchanged {{ break; }}
        old = swap.old_value;
    }}
    return old;
}}"""


class Memories:
    """Those that a shader uses. If one atomic touches a memory, WGSL wants every access to it to be one."""

    def __init__(self, accesses: list[Access]) -> None:
        self.accesses = accesses
        self.used = sorted({each.memory for each in accesses}, key=lambda memory: memory.number)
        self.written = {each.memory for each in accesses if each.kind != "load"}
        self.atomic = {each.memory for each in accesses if each.kind not in ("load", "store")}

    def in_space(self, space: str) -> list[Memory]:
        return [memory for memory in self.used if memory.space == space]

    def declarations(self) -> list[str]:
        """All but the local ones. Binding 0 is the launch's words."""
        lines = []
        for binding, memory in enumerate(self.in_space("global"), 1):
            access = "read_write" if memory in self.written else "read"
            variable = f"var<storage, {access}> {memory.name}: array<{self._cell(memory)}>;"
            lines.append(f"@group(0) @binding({binding}) {variable}")
        for memory in self.in_space("shared"):
            lines.append(f"var<workgroup> {memory.name}: array<{self._cell(memory)}, {memory.words}>;")
        for kind, name in dict.fromkeys((each.kind, each.memory.name) for each in self.accesses):
            if kind in SWAPPING_ATOMICS:
                lines.append(SWAPPING.format(kind=kind, memory=name, rule=SWAPPING_ATOMICS[kind]))
        return lines

    def _cell(self, memory: Memory) -> str:
        return "atomic<i32>" if memory in self.atomic else "i32"

    def text_of(self, access: Access, is_broadcast: bool) -> str:
        index, *operands = (word.text for word in access.operands)
        cell, is_atomic = f"{access.memory.name}[{index}]", access.memory in self.atomic
        if is_broadcast:
            return f"workgroupUniformLoad(&{cell})"
        if access.kind == "load":
            return f"atomicLoad(&{cell})" if is_atomic else cell
        if access.kind == "store":
            return f"atomicStore(&{cell}, {operands[0]})" if is_atomic else f"{cell} = {operands[0]}"
        if access.kind in NATIVE_ATOMICS:
            return f"{NATIVE_ATOMICS[access.kind]}(&{cell}, {operands[0]})"
        return f"{access.kind}_in_{access.memory.name}({index}, {operands[0]}, {operands[-1]})"
