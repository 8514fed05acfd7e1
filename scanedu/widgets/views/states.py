"""The states view: what each tile has published, X, A or P, as one chosen tile sees it on its walk back."""

from typing import Any

from scanedu.emulator.events import Access, Event, accesses_in
from scanedu.emulator.traces import Trace
from scanedu.phrases import counted
from scanedu.widgets.scenes.frames import as_text, frame
from scanedu.widgets.scenes.messages import NOUNS, Message, Talk
from scanedu.widgets.scenes.steps import Step
from scanedu.widgets.views import timeline

NOTHING = ("X", "")


def choices(trace: Trace) -> tuple[range, int]:
    """The tiles, and the one with the longest walk, which says the most."""
    talk = _talk(trace)
    tiles = range(len(talk.blocks))

    def interest(tile: int) -> tuple:
        walk = _walk(talk, tile)
        stops_early = bool(walk) and walk[-1].write.block != talk.blocks[0]
        return stops_early, len(walk), -abs(tile - 2 * len(tiles) // 3)

    return tiles, max(tiles, key=interest)


def scene(trace: Trace, tile: int) -> dict[str, Any]:
    talk = _talk(trace)
    block, walk = talk.blocks[tile], _walk(talk, tile)
    own = [(letter, store) for letter, store in talk.published() if store.block == block]
    first = talk.events[block][0]
    frames = [frame("The start", f"block {block} starts, and takes tile {tile}.", **_moment(talk, first, []))]
    waits = {poll.index: poll for poll in reversed(accesses_in(talk.events[block], kind="poll")) if not poll.value}
    moments: list[tuple[Event, str]] = [(poll, f"waits, as tile {k} is still X") for k, poll in waits.items()]
    moments += [(store, f"publishes its {NOUNS[letter]}: {letter} {store.value}") for letter, store in own]
    moments += [(message.read, _reading(talk, message)) for message in walk]

    for event, what in sorted(moments, key=lambda moment: talk.launch.events.index(moment[0])):
        heard = [message for message in walk if not _is_later(talk, message.read, event)]
        details = _moment(talk, event, heard) | {"waitsFor": next((k for k in waits if waits[k] is event), None)}
        frames.append(frame(f"Tick {event.tick + 1}", f"tile {tile} {what}.", [Step(event).site], **details))
    hops = [(talk.blocks.index(each.write.block), as_text(getattr(talk.sum_after(each), "value", ""))) for each in walk]
    summary = _summary(talk, tile, walk, own)
    return {"tile": tile, "hops": hops, "timeline": timeline.drawing(talk), "frames": frames, "summary": summary}


def _talk(trace: Trace) -> Talk:
    talk = Talk(trace, "states")
    if talk.launch.fault or not talk.has_tiles or not talk.published():
        raise ValueError("The states view needs a launch that ends, in which tiles publish `totals` or `prefixes`.")
    return talk


def _walk(talk: Talk, tile: int) -> list[Message]:
    return [message for message in talk.messages if message.read.block == talk.blocks[tile]]


def _is_later(talk: Talk, event: Event, other: Event) -> bool:
    return talk.launch.events.index(event) > talk.launch.events.index(other)


def _moment(talk: Talk, now: Event, heard: list[Message]) -> dict[str, Any]:
    """A tile that has been read stays as it was seen, whatever it has published since."""
    states = dict.fromkeys(talk.blocks, NOTHING)
    for letter, store in talk.published():
        if not _is_later(talk, store, now):
            states[store.block] = letter, as_text(store.value)
    for message in heard:
        states[message.write.block] = message.letter, as_text(message.read.value)
    return {"states": list(states.values()), "heard": len(heard), "tick": now.tick + 1}


def _reading(talk: Talk, message: Message) -> str:
    found = f"finds {message.letter} {message.read.value} at {talk.name(message.write.block)}"
    so_far = getattr(talk.sum_after(message), "value", "")
    if message.letter == "A":
        return f"{found}. That covers only one tile, so with {so_far} in hand it looks further back"
    return f"{found}. That covers everything up to there, so it stops. Its own prefix is {so_far}"


def _summary(talk: Talk, tile: int, walk: list[Message], own: list[tuple[str, Access]]) -> str:
    letter, store = own[-1]
    if not walk:
        return f"Tile {tile} has nothing before it, so it publishes {letter} {store.value} at once."
    aggregates = sum(message.letter == "A" for message in walk)
    last = talk.blocks.index(walk[-1].write.block)
    gathers = f"adds {counted(aggregates, 'aggregate')}, " if aggregates else ""
    meets = f"takes the prefix of tile {last}" if walk[-1].letter == "P" else "reaches the start"
    unread = {0: "", 1: " It never reads tile 0."}.get(last, f" It never reads tiles 0 to {last - 1}.")
    return f"Tile {tile} {gathers}{meets}, and publishes {letter} {store.value}.{unread}"
