"""Benchmark results as JSON files. book/benchmarks.md describes the format."""

import json
import math
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from scanedu.devices.gpu import is_real
from scanedu.timing.experiments.peers import TORCH_SCAN
from scanedu.timing.sweep import Point, Sweep
from scanedu.timing.timers import Timing

FORMAT, VERSION = "scanedu-bench", 2
FOLDER = Path(__file__).with_name("results")
QUARTILES = "low", "median", "high"
RENAMED = {"CUB (PyTorch)": TORCH_SCAN}  # from version 1


@dataclass
class Results:
    """One run of the benchmark."""

    card: str | None
    hardware: bool  # whether that was a real GPU
    date: str
    versions: dict[str, str]
    complete: bool = False
    sweeps: dict[str, Sweep] = field(default_factory=dict)  # by title
    checks: dict[str, str] = field(default_factory=dict)  # of the public functions: what went wrong, if anything
    version: int = VERSION  # of the file that it was loaded from

    @property
    def failures(self) -> dict[str, str]:
        return {name: problem for name, problem in self.checks.items() if problem}


def save(results: Results, path: Path) -> None:
    """The file is replaced in one go, so that an interrupt can't leave half of it."""
    data = asdict(results)
    del data["version"]
    for sweep in data["sweeps"].values():
        del sweep["wrong"]
        for times in sweep["timings"].values():
            times.update({at: _flattened(**point) for at, point in times.items()})
    draft = path.with_name(f"{path.name}.part")
    draft.write_text(json.dumps({"format": FORMAT, "version": VERSION} | data, indent=1), encoding="utf-8")
    draft.replace(path)


def _flattened(gpu: dict | None, call: dict, **facts: Any) -> dict[str, Any]:
    return (gpu or dict.fromkeys(QUARTILES)) | {f"call_{name}": call[name] for name in QUARTILES} | facts


def load(path: Path) -> Results:
    try:
        data = json.loads(path.read_bytes())
        if data["format"] != FORMAT:
            raise KeyError(FORMAT)
        if data["version"] == 1:
            _upgrade(data)
        results = _results(data) if data["version"] <= VERSION else None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"{path} is damaged, or is not from `python -m scanedu bench` ({error!r}).") from None
    if results is None:
        raise ValueError(f"{path} is in format {data['version']}, and this scanedu reads up to {VERSION}. Update it.")
    return results


def _upgrade(data: dict[str, Any]) -> None:
    """Version 1 has only call times, and keeps them under the keys that now mean GPU time."""
    data["checks"] = {}
    for sweep in data["sweeps"].values():
        sweep["waiting"] = []
        for key in ("timings", "compiles"):
            sweep[key] = {RENAMED.get(name, name): row for name, row in sweep[key].items()}
        for times in sweep["timings"].values():
            for point in times.values():
                for name in QUARTILES:
                    point[f"call_{name}"], point[name] = point[name], None


def _results(data: dict[str, Any]) -> Results:
    return Results(
        card=data["card"] and str(data["card"]),
        hardware=data["hardware"] is True,
        date=str(data["date"]),
        versions=dict(data["versions"]),
        complete=bool(data["complete"]),
        sweeps={title: _sweep(title, fields) for title, fields in data["sweeps"].items()},
        checks={name: str(problem) for name, problem in data["checks"].items()},
        version=data["version"],
    )


def _sweep(title: str, fields: dict[str, Any]) -> Sweep:
    timings = {
        name: {int(at): _point(point) for at, point in times.items()} for name, times in fields["timings"].items()
    }
    if not all(timings.values()):
        raise ValueError(f"a row of {title} is empty")
    return Sweep(
        title=title,
        axis=str(fields["axis"]),
        card=fields["card"],
        timings=timings,
        compiles={name: float(fields["compiles"][name]) for name in timings},
        notes=[*map(str, fields["notes"])],
        waiting=[*map(str, fields["waiting"])],
    )


def _point(fields: dict[str, Any]) -> Point:
    gpu = None if fields["median"] is None else _timing(fields, "")
    facts = fields["elements"], fields["bytes"], fields["transfer"]
    if not all(0 <= fact < math.inf for fact in facts):
        raise ValueError(f"{fields} is impossible")
    return Point(gpu, _timing(fields, "call_"), *facts)


def _timing(fields: dict[str, Any], prefix: str) -> Timing:
    timing = Timing(*(fields[prefix + name] for name in QUARTILES))
    if not 0 < timing.low <= timing.median <= timing.high < math.inf:
        raise ValueError(f"{timing} is impossible")
    return timing


def published() -> list[Results]:
    """The files that the book shows."""
    found = []
    for path in sorted(FOLDER.glob("*.json")):
        found.append(results := load(path))
        cards = [results.card, *(sweep.card for sweep in results.sweeps.values())]
        if not results.hardware or not all(card and is_real(str(card)) for card in cards):
            raise ValueError(f"{path} was not measured on a real GPU, so the book can't show it. Take it out.")
    return found
