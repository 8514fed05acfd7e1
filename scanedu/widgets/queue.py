"""A picture of the GPU's queue under the two ways of timing. The launches come from a trace; the widths are made up."""

from dataclasses import dataclass, field

from scanedu.display.elements import style_sheet
from scanedu.display.shown import Shown, node, paragraph
from scanedu.emulator.traces import Trace

QUEUEING, RUNNING = 2.0, 1.0  # how long Python and the GPU spend on one launch
MARGIN = 1.0  # by which the hold outlasts the queueing


@dataclass(frozen=True)
class Bar:
    kind: str  # its class in queue.css
    label: str
    start: float
    end: float


@dataclass
class Queue:
    """Python queues one thing after another. The GPU starts each once it is queued and the one before has ended."""

    python: list[Bar] = field(default_factory=list)
    gpu: list[Bar] = field(default_factory=list)

    def add(self, kind: str, label: str, running: float) -> None:
        queued = _end(self.python) + QUEUEING
        self.python.append(Bar(kind, label, queued - QUEUEING, queued))
        start = max(queued, _end(self.gpu))
        self.gpu.append(Bar(kind, label, start, start + running))

    def wait(self) -> None:
        self.python.append(Bar("wait", "waits", _end(self.python), _end(self.gpu)))


def _end(bars: list[Bar]) -> float:
    return bars[-1].end if bars else 0.0


def show_queue(run: Trace) -> Shown:
    """How the launches of a trace pass through the queue, from an idle GPU and behind a hold."""
    count = len(run.launches)
    idle, held = Queue(), Queue()
    held.add("hold", "hold", count * QUEUEING + MARGIN)
    for queue in (idle, held):
        for number in range(1, count + 1):
            queue.add("launch", str(number), RUNNING)
        queue.wait()

    width = _end(held.gpu)
    call_time = Bar("span", "call time", 0, _end(idle.gpu))
    gpu_time = Bar("span", "GPU time", held.gpu[0].end, width)
    panels = [
        _panel("From an idle GPU, each launch runs as soon as Python has queued it.", idle, call_time, width),
        _panel("Behind a hold, they are all in the queue, and run back to back.", held, gpu_time, width),
    ]
    kernels = ", ".join(dict.fromkeys(launch.code.co_name for launch in run.launches))
    caption = f"{count} launches of the kernel “{kernels}”. Time runs to the right, and is not drawn to scale."
    figure = node("figure", *panels, node("figcaption", caption), class_="scanedu-queue", in_words=caption)
    return style_sheet("widgets/queue.css") + figure


def _panel(title: str, queue: Queue, span: Bar, width: float) -> Shown:
    panel = paragraph(title)
    for name, bars in {"Python queues": queue.python, "GPU runs": queue.gpu, "": [span]}.items():
        panel += node("span", name) + node("div", *(_drawn(bar, width) for bar in bars))
    return panel


def _drawn(bar: Bar, width: float) -> Shown:
    place = f"left: {bar.start / width:.2%}; right: {1 - bar.end / width:.2%}"
    return node("span", bar.label, class_=bar.kind, style=place)
