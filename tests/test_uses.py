"""Each use against a library that does the same job with a loop."""

import csv
import io
import tokenize
from functools import partial
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal
from support import on_every_device

from scanedu.uses import runs
from scanedu.uses.recurrences import discounted_return, moving_average, recurrence, state_space
from scanedu.uses.text import bracket_depth, read_csv

X = np.random.default_rng(0).normal(size=900)


@on_every_device
def test_recurrences(device):
    smooth = signal.lfilter([0.1], [1, -0.9], X, zi=[0.9 * X[0]])[0]
    np.testing.assert_allclose(moving_average(X, 0.1, device=device), smooth)
    returns = signal.lfilter([1], [1, -0.95], X[::-1])[::-1]
    np.testing.assert_allclose(discounted_return(X, 0.95, device=device), returns)
    decays, gains, weights = np.array([0.9, -0.5]), np.array([1.0, 2]), np.array([3.0, -1])
    system = np.diag(decays), gains[:, None], (weights * decays)[None], [[weights @ gains]], 1
    np.testing.assert_allclose(state_space(X, decays, gains, weights, device=device), signal.dlsim(system, X)[1][:, 0])
    assert recurrence(0.5, [4, 0, 1], start=2, device=device).tolist() == [5, 2.5, 2.25]
    assert moving_average([], 0.5, device=device).size == 0


@on_every_device
@pytest.mark.parametrize("axis", [1, -1])
def test_recurrences_in_batches(device, axis):
    x, how = X[:60].reshape(3, 4, 5), {"axis": axis, "device": device}
    first = np.take(x, [0], axis)
    np.testing.assert_allclose(moving_average(x, 0.1, **how), signal.lfilter([0.1], [1, -0.9], x, axis, 0.9 * first)[0])
    backward = np.flip(signal.lfilter([1], [1, -0.5], np.flip(x, axis), axis, 0.5 * first)[0], axis)
    np.testing.assert_allclose(discounted_return(x, 0.5, start=first.squeeze(axis), **how), backward)
    mixed = 3 * signal.lfilter([1], [1, -0.9], x, axis) - signal.lfilter([2], [1, 0.5], x, axis)
    np.testing.assert_allclose(state_space(x, [0.9, -0.5], [1, 2], [3, -1], **how), mixed)


@pytest.mark.parametrize("dtype", ["uint8", "int8", "bool", "float16"])
def test_narrow_input_is_widened_before_any_arithmetic(dtype):
    x = np.array([120, 0, 101]).astype(dtype)
    wide, close = x.astype(float), partial(np.testing.assert_allclose, rtol=1e-6)
    close(state_space(x, [0.5], np.uint8([200]), [1], device="cpu"), signal.lfilter([200], [1, -0.5], wide))
    close(state_space(x, [0.5], [600], [1], device="cpu"), signal.lfilter([600], [1, -0.5], wide))
    close(moving_average(x, 0.1, device="cpu"), signal.lfilter([0.1], [1, -0.9], wide, zi=[0.9 * wide[0]])[0])
    assert state_space(np.array([200, 0], "u1"), [0.5], [2], [1], device="cpu").tolist() == [400, 200]


@on_every_device
@pytest.mark.parametrize(("a", "b", "start"), [(0.6 + 0.7j, 1, 0), (-0.5, 2 - 1j, 0), (0.9, 1, 1j), (0.9j, 1j, 2 + 1j)])
def test_complex_recurrences(device, a, b, start):
    terms = b * X[:40].reshape(2, 20)
    expected = signal.lfilter([1], [1, -a], terms.astype(complex), zi=np.full((2, 1), a * start))[0]
    np.testing.assert_allclose(recurrence(a, terms, start, device=device), expected)
    found = recurrence(a, terms.T[::-1], np.full(2, start), axis=0, reverse=True, device=device)
    np.testing.assert_allclose(found[::-1].T, expected)
    found = state_space(X[:9], [a, 0.5], [b, 0], [1, 1], device=device)
    np.testing.assert_allclose(found, signal.lfilter([b], [1, -a], X[:9]))


def test_the_ends_and_the_mistakes_of_a_recurrence():
    assert moving_average([1, 2, 10], 0.5, reverse=True, device="cpu").tolist() == [3.5, 6, 10]
    assert state_space([1, 2], [0.5, np.array([0, 0.25])], [1, 1], [1, 1], device="cpu").tolist() == [2, 4.75]
    with pytest.raises(TypeError, match="masked"):
        moving_average(np.ma.masked_equal([1, 2], 2), 0.5)
    with pytest.raises(ValueError, match="shorter"):
        state_space([1, 2], [0.5, 0.25], [1], [1, 1])
    with pytest.raises(ValueError, match=r"have the shape \(2,\)"):
        recurrence(0.5, np.ones((2, 3)), start=np.ones(3))


@settings(max_examples=150)
@given(
    st.lists(st.lists(st.text(',"\r\n aé😀', max_size=4), min_size=1, max_size=3), max_size=3),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_csv_reads_what_the_csv_module_writes(rows, quoting):
    csv.writer(text := io.StringIO(newline=""), quoting=quoting).writerows(rows)
    assert read_csv(text.getvalue(), device="cpu") == read_csv(text.getvalue()[:-2], device="cpu") == rows


@on_every_device
def test_csv_as_people_paste_it(device):
    assert read_csv('\ufeffa,"b ""c"",\nd"\r\n\r\n,e,', device=device) == [["a", 'b "c",\nd'], ["", "e", ""]]
    for bad in ('a,"b', '5" nail,6" nail', 'a, "b,c"', '"'):
        with pytest.raises(ValueError, match="stray quote"):
            read_csv(bad, device=device)


@on_every_device
def test_bracket_depth(device):
    text, stack = "f(a[g(1, {2: (3)})], [é]) + (4)", []
    depths = bracket_depth(text, device=device)
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.type == tokenize.OP:
            stack = stack[:-1] if token.string in ")]}" else stack + [token] * (token.string in "([{")
            assert depths[token.start[1]] == len(stack)


@on_every_device
@pytest.mark.parametrize("x", [np.zeros(0, int), np.zeros(3, int), (X > 0.5).astype(np.uint8)])
def test_run_lengths(device, x):
    values, lengths = runs.encode(x, device=device)
    assert list(zip(values, lengths, strict=True)) == [(value, len(list(run))) for value, run in groupby(x)]
    assert runs.decode(values, lengths, device=device).tolist() == x.tolist()
