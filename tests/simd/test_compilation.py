"""The compilation cache, through a small kernel that each test runs in fresh processes."""

import os
import subprocess
import sys

import pytest

KERNEL = """
from semrepro.simd.compilation import HAS_AVX512, compile_kernel

WIDTH = 16 if HAS_AVX512 else 8

@compile_kernel
def get_width():
    return WIDTH
"""
REPORT = "import kernel; print(kernel.get_width(), sum(kernel.get_width.stats.cache_hits.values()))"
NO_FLOCK = """
import errno, fcntl
def flock(*_): raise OSError(errno.ENOSYS, "Function not implemented")
fcntl.flock = flock
"""


@pytest.fixture
def run_kernel(tmp_path):
    """Run the kernel, and return its width and its number of cache hits."""
    (tmp_path / "kernel.py").write_text(KERNEL)

    def run(setup="", avx512=False, **variables):
        host = f"import semrepro.simd.compilation as compilation; compilation.HAS_AVX512 = {avx512}"
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "TMPDIR": str(tmp_path)} | variables
        command = [sys.executable, "-c", "\n".join([setup, host, REPORT])]
        return tuple(map(int, subprocess.check_output(command, cwd=tmp_path, env=environment).split()))

    return run


def test_hosts_with_different_vector_widths_share_no_generic_code(run_kernel):
    assert run_kernel(NUMBA_CPU_NAME="generic") == (8, 0)
    assert run_kernel(avx512=True, NUMBA_CPU_NAME="generic") == (16, 0)


def test_the_cache_works_without_a_writable_home_or_flock(run_kernel, tmp_path):
    home = tmp_path / "kernel.py" / "home"  # not even root can create a directory below a file
    variables = {"NUMBA_CACHE_DIR": "", "HOME": str(home), "XDG_CACHE_HOME": str(home / ".cache")}
    assert run_kernel(NO_FLOCK, **variables) == (8, 0)
    assert run_kernel(NO_FLOCK, **variables) == (8, 1)
