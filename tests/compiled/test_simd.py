import numpy as np

from hmmrec.compiled import simd
from hmmrec.compiled.buffers import aligned_zeros
from hmmrec.compiled.jit import kernel
from hmmrec.compiled.table import EMPTY, find_slot, new_table


@kernel
def exp_and_log(negative, positive, out):
    for i in range(0, len(negative), 16):
        simd.store(out[0], i, simd.exp(simd.load16(negative, i)))
        simd.store(out[1], i, simd.log(simd.load16(positive, i)))


@kernel
def count_keys(table, keys):
    for key in keys:
        slot = find_slot(table, key)
        table.keys[slot] = key
        table.values[slot] += 1


def test_exp_and_log_match_numpy():
    negative, positive = np.linspace(-60, 0, 4096, dtype="f4"), np.geomspace(1e-3, 1e4, 4096, dtype="f4")
    out = np.empty((2, 4096), "f4")
    exp_and_log(negative, positive, out)
    np.testing.assert_allclose(out[0], np.exp(negative.astype(float)), rtol=1e-5)
    np.testing.assert_allclose(out[1], np.log(positive.astype(float)), atol=2e-6)


def test_exp_of_minus_infinity_is_tiny_and_finite():
    out = np.empty((2, 16), "f4")
    exp_and_log(np.full(16, -np.inf, "f4"), np.ones(16, "f4"), out)
    assert ((out[0] > 0) & (out[0] < 1e-29)).all()


def test_table_counts_like_numpy():
    keys = np.random.default_rng(0).integers(0, 300, 2000) << 33
    table = new_table(300)
    count_keys(table, keys)
    found = table.keys != EMPTY
    assert dict(zip(table.keys[found], table.values[found])) == dict(zip(*np.unique(keys, return_counts=True)))


def test_buffers_start_on_a_cache_line():
    assert all(aligned_zeros((size, 3)).ctypes.data % 64 == 0 for size in range(1, 40))
