"""fwht and ifwht against a slow reference, at every instruction-set level."""

import itertools
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import hadamard

from affspace import fwht, ifwht

FLOATS = [np.float32, np.float64, np.complex64, np.complex128]
ORDERS = ["hadamard", "sequency", "dyadic"]


def reference(x, axis=-1):
    """The recursion H(2n) = [[H, H], [H, -H]], a stage at a time, in x's own arithmetic."""
    y = np.moveaxis(np.asarray(x), axis, -1)
    shape, step = y.shape, 1
    while step < shape[-1]:
        a, b = np.moveaxis(y.reshape(-1, 2, step), 1, 0)
        y, step = np.stack([a + b, a - b], axis=1), 2 * step
    return np.moveaxis(y.reshape(shape), -1, axis)


def matrix(n, order):
    """The transform's matrix, from the definition of each order."""
    H = hadamard(n)
    if order == "sequency":
        return H[np.argsort((H[:, 1:] != H[:, :-1]).sum(axis=1))]
    if order == "dyadic":
        return H[[int(f"{k:0{n.bit_length() - 1}b}"[::-1], 2) for k in range(n)]]
    return H


def numbers(shape, dtype=np.float64):
    random = np.random.default_rng(0)
    x = random.standard_normal(shape)
    if np.dtype(dtype).kind == "c":
        x = x + 1j * random.standard_normal(shape)
    return x.astype(dtype)


def test_the_reference_is_the_hadamard_matrix():
    assert_array_equal(reference(np.eye(64)), hadamard(64))


@pytest.mark.parametrize("dtype", FLOATS)
def test_every_length_gives_the_reference_bit_for_bit(level, dtype):
    for power in range(17):
        x = numbers(2**power, dtype)
        y = fwht(x)
        assert y.dtype == dtype
        assert_array_equal(y, reference(x))


@pytest.mark.parametrize("dtype", FLOATS)
def test_any_axis_with_any_neighbours(level, dtype):
    for shape in itertools.product([1, 3], [1, 2, 8, 16, 32, 512], [1, 2, 3, 5, 8, 17, 64, 256]):
        x = numbers(shape, dtype)
        assert_array_equal(fwht(x, axis=1), reference(x, 1), err_msg=str(shape))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_every_alignment_in_place_leaves_the_neighbours_alone(level, dtype):
    for offset, shape in itertools.product(range(17), [(4096, 1), (16, 21), (64, 32), (4, 1)]):
        memory = numbers(5000, dtype)
        expected = memory.copy()
        span = slice(offset, offset + shape[0] * shape[1])
        x = memory[span].reshape(shape)
        expected[span] = reference(x, 0).ravel()
        assert fwht(x, 0, out=x) is x
        assert_array_equal(memory, expected)


LAYOUTS = {
    "fortran": np.asfortranarray,
    "permuted": lambda x: x.transpose(1, 0, 2),
    "strided": lambda x: x[::2, :, ::4],
    "sliced": lambda x: x[:, :4, :8],
    "reversed": lambda x: x[::-1, :, ::-1],
    "byte-swapped": lambda x: x.astype(x.dtype.newbyteorder()),
    "unaligned": lambda x: np.frombuffer(bytearray(b"." + x.tobytes()), x.dtype, offset=1).reshape(
        x.shape
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", FLOATS)
def test_any_memory_layout(level, layout, dtype):
    for axis in range(-3, 3):
        x = LAYOUTS[layout](numbers((4, 8, 64), dtype))
        before, expected = x.copy(), reference(x, axis)
        assert_array_equal(fwht(x, axis), expected)
        assert_array_equal(x, before)
        assert_array_equal(fwht(x, axis, out=np.empty(x.shape, dtype)), expected)
        assert fwht(x, axis, out=x) is x
        assert_array_equal(x, expected)


def test_broadcast_and_windowed_views():
    row = numbers(32)
    for x in (np.broadcast_to(row, (4, 32)), np.lib.stride_tricks.sliding_window_view(row, 17)):
        assert_array_equal(fwht(x, 0), reference(x, 0))


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("dtype", [np.float32, np.complex128, np.int32])
def test_orders(level, order, dtype):
    for n, inner in itertools.product([1, 2, 8, 32, 256, 1024], [1, 3, 8, 20]):
        x = np.round(10 * numbers((2, n, inner), np.result_type(dtype, np.float32))).astype(dtype)
        y = fwht(x, 1, order=order)
        assert_array_equal(y, matrix(n, order).astype(float) @ x)
        assert_array_equal(ifwht(y, 1, order=order), x)
        assert_array_equal(fwht(x, 1, order=order, out=x), y)


@pytest.mark.parametrize("dtype", [np.float32, np.complex128])
@pytest.mark.parametrize("power", [11, 16])
def test_orders_of_long_rows(dtype, power):
    x, k = np.round(numbers((2, 2**power), dtype)), np.arange(2**power)
    reverse = k.reshape([2] * power).T.ravel()
    assert_array_equal(fwht(x, order="dyadic"), reference(x)[:, reverse])
    assert_array_equal(fwht(x, order="sequency"), reference(x)[:, reverse[k ^ k >> 1]])


@pytest.mark.parametrize(("norm", "divisor"), [(None, 1), ("ortho", 2048**0.5), ("forward", 2048)])
def test_norms(level, norm, divisor):
    x = numbers((3, 2048))
    y = fwht(x, norm=norm)
    assert_allclose(y, reference(x) / divisor, rtol=1e-15)
    assert_allclose(ifwht(y, norm=norm), x, atol=1e-13)


@pytest.mark.parametrize("dtype", [np.float32, np.complex128, np.int16])
def test_n_cuts_or_pads(dtype):
    x = np.arange(15).reshape(5, 3).astype(dtype)
    padded = np.pad(x, [(0, 3), (0, 0)])
    assert_array_equal(fwht(x, 0, n=4), reference(x[:4], 0))
    assert_array_equal(fwht(x, 0, n=8), reference(padded, 0))
    assert_array_equal(ifwht(x, 0, n=8), reference(padded, 0) / 8)
    assert_array_equal(fwht(x[:0], 0, n=2), np.zeros((2, 3)))


def test_other_inputs():
    assert fwht(np.ones(4, np.float16)).dtype == np.float32
    assert fwht(np.ones((0, 8))).shape == fwht(np.ones((0, 8), int)).shape == (0, 8)
    assert fwht((1.5, 2)).tolist() == [3.5, -0.5]
    assert fwht([True, True]).tolist() == [2, 0]


def test_a_nan_stays_in_its_row(level):
    x = numbers((5, 4))
    x[2, 1] = np.nan
    assert_array_equal(fwht(x), reference(x))


def test_read_only_arrays_are_accepted_and_never_written():
    x = numbers(64)
    before = x.copy()
    x.flags.writeable = False
    assert_array_equal(fwht(x), reference(before))
    with pytest.raises(ValueError, match="read-only"):
        fwht(x, out=x)
    assert_array_equal(x, before)


@pytest.mark.parametrize("shift", [-300, -1, 1, 300])
def test_out_may_overlap_x(shift):
    memory = numbers(2000)
    x, out = memory[400:1424], memory[400 + shift : 1424 + shift]
    expected = reference(x)
    assert_array_equal(fwht(x, out=out), expected)


def test_out_may_be_x_transposed():
    x = numbers((32, 32))
    expected = reference(x)
    assert_array_equal(fwht(x, out=x.T), expected)


def test_a_memory_map_in_place(tmp_path):
    x = np.memmap(tmp_path / "x", np.float64, "w+", shape=512)
    x[:] = numbers(512)
    assert fwht(x, out=x) is x
    assert_array_equal(x, reference(numbers(512)))


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "i4", "u4", "i8", "u8"])
def test_integers_are_exact_or_refused(level, dtype):
    """Python's own integers are the reference; the sizes straddle 2**53 and 2**63."""
    random, limits = np.random.default_rng(0), np.iinfo(dtype)
    for n, shift in itertools.product([1, 2, 64], range(0, limits.bits, 3)):
        x = random.integers(limits.min >> shift, limits.max >> shift, n, dtype, endpoint=True)
        expected = reference(x.astype(object)).tolist()
        if all(-(2**63) <= value < 2**63 for value in expected):
            y = fwht(x)
            assert y.dtype == np.int64
            assert y.tolist() == expected
            assert_array_equal(ifwht(y, out=np.empty_like(x)), x)
        else:
            with pytest.raises(ValueError, match="does not fit"):
                fwht(x)
        if all(float(value) == value for value in expected):
            assert ifwht(x).tolist() == [value / n for value in expected]
        else:
            with pytest.raises(ValueError, match="does not fit"):
                ifwht(x)


def test_integers_at_the_very_edge():
    assert fwht([2**62, 2**62 - 1]).tolist() == [2**63 - 1, 1]
    assert fwht([-(2**62), -(2**62)]).tolist() == [-(2**63), 0]
    for x in ([2**62, 2**62], [0, -(2**63)], [2**63, -1]):
        with pytest.raises(ValueError, match="not fit"):
            fwht(x)
    with pytest.raises(ValueError, match="not fit"):
        ifwht([2**63 - 1])


@pytest.mark.parametrize(
    ("function", "values", "dtype"),
    [(fwht, [100, 100], "i1"), (fwht, [0, 1], "u1"), (fwht, [0, 1], "u8"), (ifwht, [1, 0], "i8")],
)
def test_integers_in_place_are_untouched_when_the_result_does_not_fit(function, values, dtype):
    x = np.array(values, dtype)
    with pytest.raises(ValueError, match="does not fit"):
        function(x, out=x)
    assert x.tolist() == values


@pytest.mark.parametrize(
    ("x", "options", "error", "message"),
    [
        (np.ones(12), {}, ValueError, "power of two, not 12; n=16"),
        (np.ones(0), {}, ValueError, "power of two"),
        (np.ones(4), {"n": 6}, ValueError, "power of two"),
        (np.ones(4), {"n": -4}, ValueError, "power of two"),
        (np.ones(4), {"n": 4.0}, TypeError, "integer"),
        (np.ones(4), {"axis": 1}, ValueError, "axis 1"),
        (np.ones(4), {"axis": -2}, ValueError, "axis -2"),
        (np.ones(4), {"axis": 0.5}, TypeError, "integer"),
        (np.array(1.0), {}, ValueError, "axis"),
        (np.ones(4), {"norm": "unit"}, ValueError, "'unit'"),
        (np.ones(4), {"order": "C"}, ValueError, "'C'"),
        (np.ones(4), {"n_threads": 0}, ValueError, "n_threads"),
        (np.ones(4), {"out": np.ones(8)}, ValueError, "shape"),
        (np.ones(4), {"out": [0] * 4}, TypeError, "ndarray"),
        (np.ones(4), {"out": np.ones(4, int)}, TypeError, "cannot hold"),
        (np.ones(4, complex), {"out": np.ones(4)}, TypeError, "cannot hold"),
        (np.ones(4, int), {"out": np.ones(4, int), "norm": "ortho"}, TypeError, "cannot hold"),
        (["a", "b"], {}, TypeError, "integers or floats"),
        ([2**70, 1], {}, TypeError, "64 bits"),
        (np.ma.masked_equal([1.0, 2.0], 2), {}, ValueError, "masked"),
    ],
)
def test_bad_arguments(x, options, error, message):
    with pytest.raises(error, match=message):
        fwht(x, **options)


@pytest.mark.parametrize(
    ("shape", "axis"), [((2**18,), 0), ((3, 2**16), 1), ((999, 256), 1), ((4, 50_001), 0)]
)
def test_threads_do_not_change_the_result(level, shape, axis):
    x = numbers(shape, np.float32)
    assert_array_equal(fwht(x, axis, n_threads=2), reference(x, axis))
    expected = fwht(x, axis, norm="ortho", order="sequency", n_threads=1)
    for threads in (2, 3, 7):
        y = fwht(x, axis, norm="ortho", order="sequency", n_threads=threads)
        assert_array_equal(y, expected)


def test_fwht_imports_only_numpy():
    code = "import affspace, sys; affspace.fwht([1, 2]); print('scipy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
