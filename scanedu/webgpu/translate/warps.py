"""Shuffles and votes. They use the GPU's own subgroups if those are warps, and otherwise go through shared memory."""

from collections.abc import Callable
from functools import partial
from typing import Any

from scanedu.typed.numeric import BOOL, INT32, UINT32
from scanedu.webgpu.code import statements
from scanedu.webgpu.code.statements import INT, THREAD, Access, Barrier, Effect, Word, literal
from scanedu.webgpu.code.writer import emit, fault_number, fresh, let, memory_for, refuse_if, remark, writer
from scanedu.webgpu.target import Unsupported, Warps
from scanedu.webgpu.values.arithmetic import binary, number, words_of
from scanedu.webgpu.values.casts import cast, negation
from scanedu.webgpu.values.numbers import ONE, Number, constant, integer, range_of

IN_SHARED_MEMORY = (
    "This adapter has no warps of 32 lanes, so shuffles and votes go through shared memory. "
    "Their time says nothing about real ones."
)
ABSENT_LANES = "some of the lanes in its mask did not come to this line", "Take it out of the `if`, or narrow the mask."
NO_WARPS = "the GPU has not laid this kernel's threads out in warps", "Try a block whose size is a multiple of 32."
ALL_LANES = constant(-1)
SOURCES = {  # the lane that each reads, from its own lane and its argument
    "cuda.shfl_sync": "{1}",
    "cuda.shfl_up_sync": "{0} - {1}",
    "cuda.shfl_down_sync": "{0} + {1}",
    "cuda.shfl_xor_sync": "{0} ^ {1}",
}


def lane() -> Number:
    if writer().target.warps is Warps.REFUSED:
        raise Unsupported("it works in warps of 32 lanes, and WebGPU does not promise those")
    return cast(binary("mod", writer().coordinates["thread"], constant(writer().target.lanes)), INT32)


def _has_subgroups() -> bool:
    return writer().target.warps is Warps.SUBGROUPS


def _in_subgroup(kind: str, template: str, *operands: Word) -> Word:
    result = fresh(kind)
    emit(Effect(result, operands, template))
    return result


def _meet(mask: Number) -> None:
    """The lanes of the mask must all be at this line."""
    lanes, own = writer().target.lanes, lane()
    if _has_subgroups():
        refuse_if(_in_subgroup(statements.BOOL, f"i32(lane) != {{0}} || lanes != {lanes}", own.word), *NO_WARPS)
        _check_present(mask, _in_subgroup(INT, "i32(subgroupBallot(true).x)"))
    else:
        remark(IN_SHARED_MEMORY)
        _wait_for(mask)


def _wait_for(mask: Number) -> None:
    """WGSL's only barrier is the block's. For a whole warp, it can keep watch at little cost."""
    if mask.value is not None and cast(mask, INT32).value == -1:
        emit(Barrier(None, (), min(writer().target.lanes, writer().threads), fault_number(*ABSENT_LANES)))
    else:
        emit(Barrier(None, ()))
        _check_present(mask, _tallied(statements.TRUE))


def _check_present(mask: Number, present: Word) -> None:
    in_this_warp = f"min({writer().threads} - {{0}} + {{1}}, {writer().target.lanes})"
    existing = let(INT, f"shift_left(1, {in_this_warp}) - 1", THREAD, lane().word)
    refuse_if(let(statements.BOOL, "({0} & {1} & ~{2}) != 0", mask.word, existing, present), *ABSENT_LANES)


def _tallied(vote: Word) -> Word:
    """A bit from each lane that is here, through shared memory."""
    lanes, votes = writer().target.lanes, fresh(INT)
    tallies = memory_for("tallies", "tallies", "shared", words=-(-writer().threads // lanes))
    warp, bit = let(INT, f"{{0}} / {lanes}", THREAD), let(INT, "shift_left(i32({0}), {1})", vote, lane().word)
    emit(Access(None, (warp, literal(0)), tallies, "store"))
    emit(Barrier(None, ()))
    emit(Access(fresh(INT), (warp, bit), tallies, "or_"))
    emit(Barrier(None, ()))
    emit(Access(votes, (warp,), tallies, "load"))
    emit(Barrier(None, ()))
    return votes


def _exchanged(word: Word, source: Word) -> Word:
    """That of the thread with that number. A barrier must come first, since an earlier one may still be being read."""
    cells, found = memory_for("exchange", "exchange", "shared", words=writer().threads), fresh(INT)
    bits = (
        word
        if word.type == INT
        else let(INT, "i32({0})" if word.type == statements.BOOL else "bitcast<i32>({0})", word)
    )
    emit(Access(None, (THREAD, bits), cells, "store"))
    emit(Barrier(None, ()))
    emit(Access(found, (source,), cells, "load"))
    return (
        found
        if word.type == INT
        else let(word.type, "{0} != 0" if word.type == statements.BOOL else "bitcast<f32>({0})", found)
    )


def _shuffle(source_of: str, mask: Any, value: Any, argument: Any) -> Number:
    _meet(number(mask))
    lanes, own, value = writer().target.lanes, lane().word, number(value)
    wanted = let(INT, source_of, own, binary("and", number(argument), constant(lanes - 1)).word)
    source = let(INT, f"select({{0}}, {{1}}, u32({{1}}) < {lanes})", own, wanted)
    within = value.range if value.is_float else range_of(value.dtype)  # a branch may have narrowed only our own
    words: list[Word] = []
    for word in words_of(value, within):
        if _has_subgroups():
            as_number = "i32({0})" if word.type == statements.BOOL else "{0}"
            words.append(
                _in_subgroup(word.type, f"{word.type}(subgroupShuffle({as_number}, u32({{1}})))", word, source)
            )
        else:
            if words:
                emit(Barrier(None, ()))
            words.append(_exchanged(word, let(INT, "{0} - {1} + {2}", THREAD, own, source)))
    return Number(value.dtype, tuple(words), within)


def _ballot(mask: Any, test: Any) -> Number:
    _meet(number(mask))
    vote = cast(number(test), BOOL)
    votes = _in_subgroup(INT, "i32(subgroupBallot({0}).x)", vote.word) if _has_subgroups() else _tallied(vote.word)
    return integer(INT32, let(INT, "{0} & {1}", votes, mask.word), range_of(INT32))


def _any(mask: Any, test: Any) -> Number:
    return cast(_ballot(mask, test), BOOL)


def _all(mask: Any, test: Any) -> Number:
    return negation(_any(mask, negation(cast(number(test), BOOL))))


def _syncwarp(mask: Any = ALL_LANES) -> None:
    lane()  # which may be refused
    _wait_for(number(mask))


FUNCTIONS: dict[str, Callable] = {
    **{path: partial(_shuffle, source) for path, source in SOURCES.items()},
    "cuda.ballot_sync": _ballot,
    "cuda.any_sync": _any,
    "cuda.all_sync": _all,
    "cuda.eq_sync": lambda mask, test: binary("eq", _any(mask, test), _all(mask, test)),
    "cuda.lanemask_lt": lambda: cast(binary("sub", binary("lshift", ONE, lane()), ONE), UINT32),
    "cuda.syncwarp": _syncwarp,
}
