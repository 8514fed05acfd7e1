"""Check and time every primitive and algorithm on this GPU, and save the results.

Each is timed beside a device copy, the CPU, and CUB if PyTorch or CuPy is installed. The report opens with the verdict
on the tuned scan. It is sized for about five minutes on a T4. Ctrl-C keeps what it has. With no CUDA card, it
times what the book's pages time, on any other GPU, through WebGPU.
"""

from argparse import ArgumentParser, Namespace
from datetime import datetime
from functools import partial
from pathlib import Path

from scanedu.devices.choice import why_no_gpu
from scanedu.devices.gpu import Gpu
from scanedu.phrases import counted
from scanedu.timing import bench, saved, tuning
from scanedu.timing.rigs import CudaRig, Rig, WebGpuRig, best_rig
from scanedu.timing.summary import as_text


def add_arguments(parser: ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--only", nargs="+", choices=bench.PARTS, metavar="PART", help=", ".join(bench.PARTS))
    what.add_argument("--shapes", action="store_true", help="find the tuned kernel's best tile and waits instead")
    what.add_argument("--show", type=Path, metavar="FILE", help="print a saved file instead")
    parser.add_argument(
        "--seconds", type=float, default=130, help="for timing, besides compiling; more reach larger sizes"
    )
    parser.add_argument("--device", choices=("gpu", "webgpu"), help="choose CUDA or WebGPU for yourself")
    parser.add_argument("--output", type=Path, metavar="FILE", help="a new file (bench-DATE-TIME.json)")


def _parts(options: Namespace, rig: Rig | None) -> list[bench.Part]:
    if options.shapes:
        if not isinstance(rig, CudaRig):
            raise ValueError(f"Tile shapes can only be timed on a GPU, through CUDA. {why_no_gpu()}")
        capability = Gpu().capability
        return [(tuning.tiles(capability), 1), (partial(tuning.waits, capability), 1)]
    parts: list[bench.Part] = [bench.PARTS[name] for name in dict.fromkeys(options.only or bench.PARTS)]
    if isinstance(rig, WebGpuRig) and not (parts := bench.portable_parts(parts)):
        raise ValueError("None of those parts runs through WebGPU. Leave out --only.")
    return parts


def run(options: Namespace) -> None:
    if options.show:
        print(as_text(saved.load(options.show)))
        return
    path = options.output or Path(f"bench-{datetime.now():%Y%m%d-%H%M%S}.json")
    if not options.seconds > 0:
        raise ValueError(f"--seconds must be above 0, not {options.seconds}.")
    rig, reason = best_rig(options.device)
    parts = _parts(options, rig)
    path.touch(exist_ok=False)
    if not rig:
        print(f"{reason} Timing the CPU rows alone.", flush=True)
    results = bench.run(parts, rig, options.seconds, path)
    print(f"{as_text(results)}\nSaved in {path}")
    if options.shapes and results.complete:
        print(tuning.row_to_paste(Gpu().capability, results.sweeps))
    if results.failures:
        raise ValueError(f"{counted(len(results.failures), 'check')} failed on this card.")
    if not results.complete:
        raise KeyboardInterrupt
