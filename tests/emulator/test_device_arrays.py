"""The emulator's device arrays behave as Numba's do. Each test also runs on a GPU, which shows what that is."""

from contextlib import nullcontext

import numpy as np
import pytest
from numba import cuda, guvectorize, vectorize
from support import GPU, defined_by

from scanedu import inclusive_scan, record, split

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(params=["emulator", GPU], autouse=True)
def where(request):
    with record() if request.param == "emulator" else nullcontext():
        yield


def test_it_is_numbas_and_not_numpys():
    x = cuda.to_device(np.arange(6))
    for each in (x, x[1:], x.reshape(2, 3)[0], inclusive_scan(x), split(x, x)[0]):
        assert not isinstance(each, np.ndarray) and isinstance(each, cuda.cudadrv.devicearray.DeviceNDArray)
        assert cuda.devicearray.is_cuda_ndarray(each) and cuda.is_cuda_array(each)
    assert inclusive_scan(x, out=x) is x and x.copy_to_host().tolist() == [0, 1, 3, 6, 10, 15]


@pytest.mark.parametrize("use", ["x + 1", "x * x", "-x", "x > 0", "x.sum()", "x.tolist()", "x.astype(float)"])
def test_it_has_no_arithmetic(use):
    with pytest.raises((TypeError, AttributeError)):
        eval(use, {"x": cuda.to_device(np.arange(6))})


def test_it_has_numbas_methods():
    host = np.arange(6, dtype=np.int32).reshape(2, 3)
    x = cuda.to_device(host)
    assert (x.shape, x.strides, x.ndim, x.size, x.nbytes, len(x), x[1, 2]) == ((2, 3), (12, 4), 2, 6, 24, 2, 5)
    for use in ["x.ravel()", "x.reshape(3, 2)", "x.view(np.float32)", "x.T", "x.reshape(1, 6).squeeze()", "x[1]"]:
        assert np.array_equal(eval(use, {"x": x, "np": np}), eval(use, {"x": host, "np": np})), use
    x.setitem((0, 0), 7)
    assert x.getitem((0, 0)) == 7 and x.flags["C_CONTIGUOUS"]


def test_a_guvectorize_runs_on_one_row_and_on_many():
    @guvectorize(["void(int64[:], int64[:])"], "(n)->(n)", target="cuda")
    def running(x, out):
        total = 0
        for i in range(x.size):
            total += x[i]
            out[i] = total

    @vectorize(["int64(int64, int64)"], target="cuda")
    def plus(a, b):
        return a + b

    rows = np.arange(6).reshape(2, 3)
    assert running(rows[0]).tolist() == [0, 1, 3] and running(rows).tolist() == rows.cumsum(1).tolist()
    assert running(cuda.to_device(rows)).copy_to_host().tolist() == rows.cumsum(1).tolist()
    assert plus(rows, rows).tolist() == (2 * rows).tolist()


def test_a_signature_fixes_globals_at_the_definition():
    program = """
A = B = C = 1
@cuda.jit("int64()", device=True)
def declared():
    return B
@cuda.jit(device=True)
def lazy():
    return C
@cuda.jit("void(int64[:])")
def early(out):
    out[0], out[1] = A, lazy()
@cuda.jit
def late(out):
    out[2], out[3] = A, declared()
A = B = C = 2
out = np.zeros(4, np.int64)
early[1, 1](out)
late[1, 1](out)
"""
    assert defined_by(program)["out"].tolist() == [1, 1, 2, 1]
