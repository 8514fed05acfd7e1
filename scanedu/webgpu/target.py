"""What a shader may count on, and the refusal of a kernel that needs more."""

from dataclasses import dataclass
from enum import Enum, auto

from scanedu.source import Site


class Warps(Enum):
    """How lanes shuffle and vote."""

    REFUSED = auto()
    SHARED_MEMORY = auto()
    SUBGROUPS = auto()


@dataclass(frozen=True)
class Target:
    """By default, what WebGPU promises everywhere."""

    most_threads: int = 256  # in a block
    shared_bytes: int = 16_384
    most_buffers: int = 8
    warps: Warps = Warps.SHARED_MEMORY
    lanes: int = 32  # in a warp. Only tests have another number
    directive: str = ""  # that turns subgroups on
    cuts_loops: bool = False  # whether the driver may end a long loop in silence, as Mesa's software driver does


class Unsupported(ValueError):
    """WebGPU can't give Numba's result."""

    def __init__(self, why: str, cure: str = "", site: Site | None = None) -> None:
        super().__init__(why, cure)
        self.why, self.cure, self.site = why, cure, site

    def __str__(self) -> str:
        return f"WebGPU can't run {self.site or 'this'}: {self.why}. {self.cure}".strip()
