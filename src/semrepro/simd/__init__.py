"""Vector operations, aligned memory and the compilation cache of the numba kernels."""
