"""The functions that chapter 14b defines, on inputs that the page does not show."""

import json

import numpy as np
import pytest
from numpy import inf, nan
from support import ROOT, defined_by

from scanedu import Operator, inclusive_scan

CELLS = json.loads(next(ROOT.glob("book/14b-*")).read_text(encoding="utf-8"))["cells"]


@pytest.fixture(scope="module")
def names():
    source = "\n".join("".join(cell["source"]) for cell in CELLS if cell["id"] in ("chunked", "softmax", "top-p"))
    return defined_by(source, first="import numpy as np")


@pytest.mark.parametrize("device", ["cpu", "emulator", pytest.param("gpu", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("scores", [[-inf, nan, 2], [1, inf, 2, inf], [-inf, -inf, 3], [2, nan, inf], [nan, -inf]])
def test_the_softmax_keeps_nan_and_infinity(names, device, scores):
    m, s = inclusive_scan((scores, np.ones(len(scores))), Operator(names["join"], (-inf, 0)), device=device)
    np.testing.assert_array_equal(m, np.maximum.accumulate(scores))
    with np.errstate(invalid="ignore"):
        np.testing.assert_allclose(m + np.log(s), np.logaddexp.accumulate(scores))


@pytest.mark.parametrize(("p", "kept"), [(1, 50), (0.49, 25), (0, 1)])
def test_top_p_takes_any_share(names, p, kept):
    chances = np.float32([0.02] * 50 + [0])
    assert set(names["top_p"](chances, p, 2000).tolist()) == set(range(kept))
