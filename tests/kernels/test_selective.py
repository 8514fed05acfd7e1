"""The selective scan, against its formula in plain Python."""

import math

import numpy as np
import pytest
from support import GPU

from scanedu import record
from scanedu.devices.gpu import Gpu
from scanedu.devices.host import Emulator
from scanedu.kernels import selective
from scanedu.operators import monoid
from scanedu.primitives.inputs.layout import reshaped
from scanedu.timing.experiments.models import by_loop, selective_inputs
from scanedu.uses.recurrences import COMPOSE

LAUNCHERS = [selective.in_three_launches, selective.fused]


def by_formula(x, delta, A, B, C):
    y = np.zeros(x.shape)
    for i, c, n in np.ndindex(len(x), *A.shape):
        h = 0.0
        for t in range(x.shape[2]):
            h = math.exp(delta[i, c, t] * A[c, n]) * h + delta[i, c, t] * B[i, n, t] * x[i, c, t]
            y[i, c, t] += C[i, n, t] * h
    return y


def run(device, launcher, inputs):
    y = device.empty(inputs[0].size, np.float32)
    arrays = [reshaped(device.upload(each.ravel()), each.shape) for each in inputs]
    launcher(device, monoid(COMPOSE, np.float32), *arrays, reshaped(y, inputs[0].shape))
    return device.download(y).reshape(inputs[0].shape)


@pytest.mark.parametrize("device", [Emulator, pytest.param(Gpu, marks=GPU.marks)])
@pytest.mark.parametrize("launcher", LAUNCHERS)
@pytest.mark.parametrize("shape", [(1, 1, 1), (3, 3, 70)])
def test_it_follows_the_formula(device, launcher, shape):
    inputs = selective_inputs(*shape, states=3)
    expected = by_formula(*inputs)
    np.testing.assert_allclose(run(device(), launcher, inputs), expected, rtol=1e-5)
    np.testing.assert_allclose(by_loop(*inputs), expected, rtol=1e-5)


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_it_is_clean(launcher):
    with record() as traced:
        run(Emulator(), launcher, selective_inputs(1, 2, 33, states=3))
    assert traced.hazards == []
