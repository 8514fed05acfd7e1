"""Which accesses a GPU is bound to keep in order, whatever order this run happened to give them.

Time is an event's position in its launch. What a thread knows is a clock: for each block, and for each thread, the
time before which all their accesses are certain to have happened.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from scanedu.emulator.events import GRID_SYNC, WARP, Access, Event, Sync

Who = tuple[int, int]  # a block and a thread


class Clock:
    """Its own entries, and all that its parents know. A chain of blocks would be too long to copy at each link."""

    def __init__(self, time: int, own: dict[int | Who, int], parents: Iterable["Clock"] = ()) -> None:
        self.time, self.own, self.parents = time, own, set(parents)
        self._found, self._unread, self._seen = dict(own), [*self.parents], set(self.parents)

    def let_go(self) -> list:
        """Stop pointing to earlier clocks, so that those can be freed. Returns them."""
        earlier, self.parents, self._unread, self._seen = [self.parents, self._seen], set(), [], set()
        return earlier

    def covers(self, who: Who, time: int) -> bool:
        """Reads only as many ancestors as the question needs, newest first, and keeps what they say."""
        while time >= max(self._found.get(who[0], 0), self._found.get(who, 0)):
            self._unread.sort(key=lambda clock: clock.time)
            if not self._unread or self._unread[-1].time <= time:
                return False
            ancestor = self._unread.pop()
            for key, known in ancestor.own.items():
                self._found[key] = max(known, self._found.get(key, 0))
            self._unread += ancestor.parents - self._seen
            self._seen |= ancestor.parents
        return True


UNKNOWING = Clock(0, {})


def _after(time: int, own: dict[int | Who, int], earlier: set[Clock]) -> Clock:
    """It takes the place of those whose own entries it renews, so that a long run of barriers makes no long chain."""
    parents, unread = set(), list(earlier)
    for clock in unread:
        if clock.own and all(key in own or (type(key) is tuple and key[0] in own) for key in clock.own):
            unread += clock.parents - earlier
            earlier |= clock.parents
        else:
            parents.add(clock)
    return Clock(time, own, parents)


@dataclass(eq=False)
class Meeting:
    """The arrivals at one barrier or warp instruction."""

    group: Hashable
    arrivals: list[Sync] = field(default_factory=list)


class Ordering:
    """Is shown a launch's events one by one."""

    def __init__(self) -> None:
        self.known: dict[Who, Clock] = defaultdict(lambda: UNKNOWING)
        self.meetings: list[Meeting] = []
        self._open: dict[Hashable, Meeting] = {}
        self._waiting: dict[Who, Meeting] = {}
        # A fence, then an atomic write, sends what the thread knew. An atomic read, then a fence, receives it.
        # The scope is a block's number for a fence within the block, and None for one across the device.
        self._fenced: dict[Who, dict[int | None, Clock]] = defaultdict(dict)
        self._sent: dict[tuple, Clock] = {}
        self._heard: dict[tuple[Who, int | None], set[Clock]] = defaultdict(set)

    def precedes(self, earlier: Access, time: int, later: Access) -> bool:
        first, second = (earlier.block, earlier.thread), (later.block, later.thread)
        return first == second or self.known[second].covers(first, time)

    def see(self, event: Event, time: int) -> None:
        who = event.block, event.thread
        if who in self._waiting:  # it has gone on, so everybody has arrived
            self._end(self._waiting[who], time)
        if isinstance(event, Sync):
            if event.kind.startswith("threadfence"):
                self._fence(who, [event.block] if event.kind == "threadfence_block" else [event.block, None], time)
            else:
                self._arrive(event)
        elif isinstance(event, Access) and event.kind in ("atomic", "poll"):
            for scope in (event.block, None):
                cell = event.memory, event.address, scope
                if cell in self._sent:
                    self._heard[who, scope].add(self._sent[cell])
                if event.kind == "atomic" and scope in self._fenced[who]:
                    self._sent[cell] = Clock(time, {}, [self._sent.get(cell, UNKNOWING), self._fenced[who][scope]])

    def is_open(self, meeting: Meeting) -> bool:
        return self._open.get(meeting.group) is meeting

    def keep_only(self, running: set[int]) -> None:
        """Forget the threads of the other blocks, which have ended."""
        tables: list[dict] = [self.known, self._waiting, self._fenced]
        for table in tables:
            for who in [who for who in table if who[0] not in running]:
                del table[who]
        for key in [key for key in self._heard if key[0][0] not in running]:
            del self._heard[key]
        self._open = {meeting.group: meeting for meeting in self._waiting.values()}

    def _fence(self, who: Who, scopes: list[int | None], time: int) -> None:
        heard = [clock for scope in scopes for clock in self._heard.pop((who, scope), [])]
        self.known[who] = Clock(time, {who: time}, [self.known[who], *heard])
        self._fenced[who].update(dict.fromkeys(scopes, self.known[who]))

    def _arrive(self, arrival: Sync) -> None:
        group: Hashable = (
            arrival.block if arrival.mask is None else (arrival.block, arrival.thread // WARP, arrival.mask)
        )
        if arrival.kind == GRID_SYNC:
            group = GRID_SYNC
        if group not in self._open:
            self._open[group] = Meeting(group)
            self.meetings.append(self._open[group])
        self._open[group].arrivals.append(arrival)
        self._waiting[arrival.block, arrival.thread] = self._open[group]

    def _end(self, meeting: Meeting, time: int) -> None:
        first, members = meeting.arrivals[0], [(arrival.block, arrival.thread) for arrival in meeting.arrivals]
        del self._open[meeting.group]
        for who in members:
            del self._waiting[who]
        if first.mask is None or first.kind == "syncwarp":  # a shuffle or a vote says nothing about memory
            together: dict = dict.fromkeys([block for block, _ in members] if first.mask is None else members, time)
            self.known.update(dict.fromkeys(members, _after(time, together, {self.known[who] for who in members})))
