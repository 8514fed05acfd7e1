"""How a scan is to be done, as one value that travels from a public function to whatever does the work."""

from dataclasses import dataclass, replace
from typing import Any

from scanedu.operators import Monoid


@dataclass(frozen=True, kw_only=True)
class ScanOptions:
    """The fields mean what the arguments of inclusive_scan and exclusive_scan do."""

    inclusive: bool = True
    include_total: bool = False
    axis: int = 0
    reverse: bool = False
    initial: Any = None
    algorithm: str = "auto"
    deterministic: bool = False

    def needs_plus_zero(self, monoid: Monoid) -> bool:
        """Whether each row or segment starts with the sum of no floats, which a scan leaves as -0.0."""
        return monoid.is_float_sum and not self.inclusive and self.initial is None

    def fitted_to(self, monoid: Monoid) -> "ScanOptions":
        """With the initial value in the monoid's type."""
        return self if self.initial is None else replace(self, initial=monoid.held(self.initial, "initial"))
