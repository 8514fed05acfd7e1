"""How each memory is declared, read and written in WGSL."""

from scanedu.webgpu.code.statements import VECTOR, Access, Memory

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
    """Those that a shader uses. If one atomic touches a memory, WGSL wants every access to it to be one.

    A store to one word of a vec4 may overwrite the other three. So a memory that gets such stores stays one of words.
    """

    def __init__(self, accesses: list[Access]) -> None:
        self.accesses = accesses
        self.used = sorted({each.memory for each in accesses}, key=lambda memory: memory.number)
        self.written = {each.memory for each in accesses if each.kind != "load"}
        self.atomic = {each.memory for each in accesses if each.kind not in ("load", "store")}
        by_words = {each.memory for each in accesses if each.kind != "load" and not each.is_vector}
        by_vectors = {each.memory for each in accesses if each.is_vector and each.memory.space != "local"}
        self.of_vectors = by_vectors - by_words
        self.has_split_vectors = bool(by_vectors & by_words)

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
            length = -(-memory.words // 4) if memory in self.of_vectors else memory.words
            lines.append(f"var<workgroup> {memory.name}: array<{self._cell(memory)}, {length}>;")
        for kind, name in dict.fromkeys((each.kind, each.memory.name) for each in self.accesses):
            if kind in SWAPPING_ATOMICS:
                lines.append(SWAPPING.format(kind=kind, memory=name, rule=SWAPPING_ATOMICS[kind]))
        return lines

    def _cell(self, memory: Memory) -> str:
        if memory in self.of_vectors:
            return VECTOR
        return "atomic<i32>" if memory in self.atomic else "i32"

    def text_of(self, access: Access, is_broadcast: bool) -> str:
        memory, (index, *operands) = access.memory, (word.text for word in access.operands)
        if memory in self.of_vectors:
            cell = f"{memory.name}[{index} >> 2]"
            if access.kind == "store":
                return f"{cell} = {operands[0]}"
            whole = f"workgroupUniformLoad(&{cell})" if is_broadcast else cell
            return whole if access.is_vector else f"{whole}[{index} & 3]"
        if access.is_vector and access.kind == "load":
            return f"vec4({', '.join(self._word('load', memory, f'{index} + {k}') for k in range(4))})"
        if access.is_vector:
            return "; ".join(self._word("store", memory, f"{index} + {k}", f"{operands[0]}[{k}]") for k in range(4))
        if is_broadcast:
            return f"workgroupUniformLoad(&{memory.name}[{index}])"
        return self._word(access.kind, memory, index, *operands)

    def _word(self, kind: str, memory: Memory, index: str, *operands: str) -> str:
        cell, is_atomic = f"{memory.name}[{index}]", memory in self.atomic
        if kind in ("load", "look"):
            return f"atomicLoad(&{cell})" if is_atomic else cell
        if kind == "store":
            return f"atomicStore(&{cell}, {operands[0]})" if is_atomic else f"{cell} = {operands[0]}"
        if kind in NATIVE_ATOMICS:
            return f"{NATIVE_ATOMICS[kind]}(&{cell}, {operands[0]})"
        return f"{kind}_in_{memory.name}({index}, {operands[0]}, {operands[-1]})"
