"""The timeline view: when each block of a launch works and waits, and what the blocks tell each other."""

from collections import Counter, defaultdict
from itertools import groupby, pairwise
from typing import Any

from scanedu.emulator.events import Event, accesses_in
from scanedu.emulator.traces import Trace
from scanedu.phrases import counted
from scanedu.widgets.scenes.frames import TooLarge, frame
from scanedu.widgets.scenes.messages import NOUNS, Message, Sent, Talk
from scanedu.widgets.scenes.steps import Step

MOST_BLOCKS, MOST_TICKS = 32, 400
TICKS_OF_DEADLOCK = 8  # drawn after the last thing that happened
STATES = "not started", "working", "helping", "waiting", "starved", "finished"
NOT_STARTED, WORKING, HELPING, WAITING, STARVED, FINISHED = STATES


def scene(trace: Trace) -> dict[str, Any]:
    talk = Talk(trace, "timeline")
    chart = drawing(talk)
    frames = [frame("Before the launch", "time runs to the right, and each row is one block.")]
    states = [[state for state, length in block["runs"] for _ in range(length)] for block in chart["blocks"]]
    for tick in range(chart["ticks"]):
        now = [event for event in talk.launch.events if event.tick == tick]
        tally = Counter(row[tick] for row in states)
        heard = [message for message in talk.messages if message.read.tick == tick]
        text = ", ".join(f"{tally[state]} {state}" for state in STATES if tally[state])
        helps = [each for each in talk.sent() if each.write.tick == tick and each.about != each.write.block]
        lit = (
            [*(each.read for each in heard), *(each.write for each in helps)]
            or accesses_in(now, kind="poll")
            or now[:1]
        )
        sites = [Step(event).site for event in lit]
        frames.append(
            frame(f"Tick {tick + 1}", f"{text}.{_helped(helps, talk)}{_told(heard, talk)}", sites, events=now)
        )

    waits = sum(row.count(WAITING) for row in states)
    ending = "It never ends" if talk.launch.fault else f"It ends at tick {chart['ticks']}"
    summary = f"{ending}." if talk.launch.fault else f"{ending}. The blocks wait for {counted(waits, 'tick')} in all."
    return chart | {"frames": frames, "summary": summary, "waits": waits}


def drawing(talk: Talk) -> dict[str, Any]:
    launch, row = talk.launch, talk.blocks.index
    polls = set(accesses_in(launch.events, kind="poll"))
    ticks = 1 + max((event.tick for event in launch.events if event not in polls), default=0)
    if launch.fault and launch.fault.kind == "deadlock":
        ticks += TICKS_OF_DEADLOCK
    if launch.blocks > MOST_BLOCKS or ticks > MOST_TICKS:
        raise TooLarge(
            f"A timeline shows at most {MOST_BLOCKS} blocks and {MOST_TICKS} ticks, not {launch.blocks} and {ticks}. "
            "Trace a shorter input."
        )
    return {
        "ticks": ticks,
        "blocks": [
            {
                "name": talk.name(block),
                "block": f"block {block}" if talk.has_tiles else "",
                "runs": _runs(_states(talk, block, ticks)),
            }
            for block in talk.blocks
        ],
        "published": list(dict.fromkeys((each.letter, row(each.write.block), each.write.tick) for each in talk.sent())),
        "messages": [
            {"from": (row(each.write.block), each.write.tick), "to": (row(each.read.block), each.read.tick)}
            for each in talk.messages
        ],
    }


def compare(panels: list[dict[str, Any]]) -> None:
    """A run that publishes more than the first, and is no quicker for it, needs a word."""
    first, *others = panels
    for panel in others:
        publishes_more = len(panel["published"]) > len(first["published"])
        if publishes_more and panel["ticks"] >= first["ticks"] and not first["stopped"]:
            saved = first["waits"] - panel["waits"]
            but = f"That is {saved} fewer, but it" if saved > 0 else "It"
            panel["summary"] += f" {but} is no quicker here, as it has more messages to write and read."


def _helped(helps: list[Sent], talk: Talk) -> str:
    sentence = " {} publishes the {} of late {}."
    names = [(talk.name(each.write.block).capitalize(), NOUNS[each.letter], talk.name(each.about)) for each in helps]
    return "".join(sentence.format(*each) for each in names)


def _told(heard: list[Message], talk: Talk) -> str:
    """Every read is named."""
    by_reader: dict[int, list[Message]] = defaultdict(list)
    for message in heard:
        by_reader[message.read.block].append(message)
    return "".join(
        f" {talk.name(block).capitalize()} reads {_what(by_reader[block], talk)}."
        for block in sorted(by_reader, key=talk.blocks.index)
    )


def _what(messages: list[Message], talk: Talk) -> str:
    if len(messages) == 1:
        (message,) = messages
        value = f", {message.read.value}" if message.read.kind == "load" else ""
        helper = f", which {talk.name(message.write.block)} published" if message.about != message.write.block else ""
        return f"the {NOUNS[message.letter]} of {talk.name(message.about)}{value}{helper}"
    rows = sorted(talk.blocks.index(message.about) for message in messages)
    return f"the messages of {'tiles' if talk.has_tiles else 'blocks'} {', '.join(map(str, rows))}"


def _states(talk: Talk, block: int, ticks: int) -> list[str]:
    """A block waits from a poll until the same thread polls the same cell again."""
    events = talk.events[block]
    if not events:
        return [NOT_STARTED] * ticks
    first, last = events[0].tick, events[-1].tick
    states = [NOT_STARTED if tick < first else WORKING if tick <= last else FINISHED for tick in range(ticks)]
    polls = accesses_in(events, kind="poll")
    for poll, again in pairwise(sorted(polls, key=lambda poll: (poll.thread, poll.address))):
        if (poll.thread, poll.address) == (again.thread, again.address):
            for tick in range(poll.tick, min(again.tick, ticks)):
                states[tick] = WAITING
    for start, end in _helping(events):
        states[start : end + 1] = [HELPING] * (end + 1 - start)
    starved = talk.launch.starved_ticks if block == talk.starved else []
    return [STARVED if tick in starved else state for tick, state in enumerate(states)]


def _helping(events: list[Event]) -> list[tuple[int, int]]:
    """From each time that a block turns to more of the input, after asking others, until it next publishes."""
    spans: list[tuple[int, int]] = []
    seen: set[tuple] = set()
    has_asked, start = False, None
    for access in accesses_in(events, "global"):
        has_asked |= access.kind == "poll"
        if access.kind == "load" and access.inputs and access.origin is None:
            if has_asked and start is None and (access.memory, access.address) not in seen:
                start = access.tick
            seen.add((access.memory, access.address))
        elif access.rule and start is not None:
            spans.append((start, access.tick))
            start = None
    return spans


def _runs(states: list[str]) -> list[tuple[str, int]]:
    return [(state, len(list(run))) for state, run in groupby(states)]
