"""The digits view: a pass of Onesweep, as a row of X, A and P states for each digit, and one tile's walks back."""

from typing import Any

from scanedu.emulator.events import Access, accesses_in
from scanedu.emulator.traces import Trace
from scanedu.kernels.onesweep import FLAG_BITS
from scanedu.sequential.sorting import DIGITS
from scanedu.widgets.scenes.frames import frame
from scanedu.widgets.scenes.steps import Step

MOST_TILES, MOST_DIGITS = 8, 6
NOUNS = {"A": "count", "P": "prefix"}


class Board:
    """The status words of the last launch, for the digits that some key has."""

    def __init__(self, trace: Trace) -> None:
        launch = trace.launches[-1]
        accesses = accesses_in(launch.events, "global")
        words = [access for access in accesses if access.memory.name == "status" and access.rule]
        writes = [access for access in words if access.rule == "exch"]
        self.tiles = {write.block: write.index // DIGITS for write in writes}
        self.prefixes = {write.index: write for write in writes}  # the last write to each word
        self.digits = sorted({_digit(write) for write in writes if self.letter(write) == "A" and _count(write)})
        if launch.fault or not 1 <= len(self.digits) <= MOST_DIGITS or len(self.tiles) > MOST_TILES:
            raise ValueError(
                f"The digits view needs a pass of Onesweep on 2 to {MOST_TILES} tiles, "
                f"with at most {MOST_DIGITS} different digits."
            )
        self.events = [access for access in words if _digit(access) in self.digits]
        self.writes = set(writes)

    def letter(self, write: Access) -> str:
        return "P" if write is self.prefixes[write.index] else "A"

    def state(self, write: Any) -> tuple[str, str]:
        return (self.letter(write), str(_count(write))) if write in self.writes else ("X", "")


def _digit(access: Access) -> int:
    return access.index % DIGITS


def _count(access: Access) -> int:
    return int(access.value) >> FLAG_BITS


def choices(trace: Trace) -> tuple[range, int]:
    """The tiles, and the last, whose walks can be the longest."""
    tiles = range(len(Board(trace).tiles))
    return tiles, tiles[-1]


def scene(trace: Trace, tile: int) -> dict[str, Any]:
    board = Board(trace)
    latest: dict[int, Any] = {}  # for each word, the write that it holds
    seen: dict[int, Any] = {}  # a word that the tile has read stays as it was seen
    hops: dict[int, list[tuple[int, int]]] = {digit: [] for digit in board.digits}

    def moment() -> dict[str, Any]:
        shown = latest | seen
        states = [[board.state(shown.get(k * DIGITS + d)) for k in range(len(board.tiles))] for d in board.digits]
        return {"states": states, "heard": [len(walk) for walk in hops.values()]}

    frames = [frame("The start", "no tile has published anything.", **moment())]
    for event in board.events:
        digit, is_own = _digit(event), board.tiles[event.block] == tile
        if event in board.writes:
            latest[event.index] = event
            what = f"publishes its {NOUNS[board.letter(event)]}: {board.letter(event)} {_count(event)}"
        elif is_own and event.origin in board.writes:
            seen[event.index] = event.origin
            so_far = _count(event) + (hops[digit][-1][1] if hops[digit] else 0)
            hops[digit].append((event.index // DIGITS, so_far))
            what = _reading(board, event, so_far)
        else:
            continue
        if is_own:
            frames.append(
                frame(f"Digit {digit}", f"thread {digit} of tile {tile} {what}.", [Step(event).site], **moment())
            )
    walks = list(hops.values())
    return {"tile": tile, "digits": board.digits, "hops": walks, "frames": frames, "summary": _summary(tile, hops)}


def _reading(board: Board, read: Access, so_far: int) -> str:
    letter, count = board.state(read.origin)
    found = f"finds {letter} {count} at tile {read.index // DIGITS}"
    if letter == "A":
        return f"{found}. With {so_far} in hand, it looks further back"
    return f"{found}, and stops. The tile's keys with this digit start at place {so_far}"


def _summary(tile: int, hops: dict[int, list[tuple[int, int]]]) -> str:
    if not tile:
        return "Tile 0 has nothing to look back at. It starts from the scan of the histogram."
    *others, last = (str(walk[-1][1]) for walk in hops.values())
    places = " and ".join(filter(None, [", ".join(others), last]))
    return f"Each digit has a walk of its own. They tell tile {tile} where its keys go: to the places from {places} on."
