"""The training loops, compiled by numba."""
