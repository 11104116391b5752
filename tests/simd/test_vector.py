import numba
import numpy as np

from semrepro.simd import vector
from semrepro.simd.transposition import transpose_square
from semrepro.simd.vector import LANE_COUNT, WIDTH


def test_a_square_is_transposed_between_strided_arrays():
    source = np.random.default_rng(0).normal(size=(WIDTH, 3, WIDTH)).astype(np.float32)
    target, order = np.zeros((WIDTH, 2, WIDTH), np.float32), np.random.default_rng(1).permutation(WIDTH)
    numba.njit(lambda source, starts, target: transpose_square(source, starts, 2, target, 1, 2))(
        source, 3 * order, target
    )
    np.testing.assert_array_equal(target[:, 1], source[order, 2].T)
    assert not target[:, 0].any()


def test_the_product_of_lanes_does_not_underflow_at_its_limits():
    multiply = numba.njit(lambda values: vector.reduce_product(vector.load(values, 0)))
    for values in (np.full(LANE_COUNT, 1e-4), np.full(LANE_COUNT, 1e4), np.geomspace(1e-4, 1, LANE_COUNT)):
        np.testing.assert_allclose(multiply(values.astype(np.float32)), values.prod(), rtol=1e-5)
