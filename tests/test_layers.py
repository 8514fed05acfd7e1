"""Imports point one way, as the package's docstring says."""

import re

from support import ROOT

LAYERS = [
    "phrases",
    "source",
    "dtypes",
    "operators",
    "ranges",
    "typed",
    "emulator",
    "devices",
    "sequential",
    "kernels",
    "primitives",
]
LAYERS += [
    "uses",
    "display",
    "widgets",
    "webgpu",
    "profiler",
    "timing",
    "exercises",
    "course",
    "__init__",
    "tools",
    "browser",
    "commands",
    "__main__",
]
MODULES = list((ROOT / "scanedu").rglob("*.py"))


def imports(path):
    return re.findall(r"^\s*(?:from|import) ([\w.]+)", path.read_text(encoding="utf-8"), re.MULTILINE)


def test_a_layer_imports_only_from_those_below():
    for path in MODULES:
        own = path.relative_to(ROOT / "scanedu").parts[0].removesuffix(".py")
        used = {f"{name}.__init__".split(".")[1] for name in imports(path) if name.startswith("scanedu")}
        assert used <= set(LAYERS[: LAYERS.index(own) + 1]), path


def test_greenlet_and_inline_ptx_each_live_in_one_module():
    assert [path.name for path in MODULES if "greenlet" in imports(path)] == ["sourceless.py"]
    assert [path.name for path in MODULES if "llvmlite" in imports(path)] == ["intrinsics.py"]
