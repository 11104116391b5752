"""The CPU backend: numba kernels whose vector lanes are trials."""
