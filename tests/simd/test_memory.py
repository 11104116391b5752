import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numba import njit

from semrepro.simd.memory import allocate_aligned

allocate_in_kernel = njit(lambda shape: allocate_aligned(shape))


@given(shape=st.tuples(st.integers(1, 40), st.integers(1, 40)))
def test_arrays_are_zero_and_start_on_a_cache_line(shape):
    for array in (allocate_aligned(shape), allocate_in_kernel(shape)):
        assert (array.shape, array.dtype, array.ctypes.data % 64) == (shape, np.float32, 0)
        assert not array.any()
