"""Numba compilation, cached once for all jobs in the user's cache directory."""

import atexit
import hashlib
import inspect
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock
from llvmlite.binding import get_host_cpu_features
from platformdirs import user_cache_path

from semrepro.fingerprint import compute_code_hashes

HAS_AVX512 = bool(get_host_cpu_features().get("avx512f"))
"""Kernels choose their vector width and tile sizes by this flag alone, because it is part of the cache key."""

_INLINE_OPTIONS = {"forceinline": True, "_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
inline_kernel: Any = partial(numba.njit, error_model="numpy", **_INLINE_OPTIONS)
"""For functions that only kernels call. They count no references, which costs as much as a tile, so cannot allocate."""


@cache
def _get_cache_root() -> Path:
    """The user's cache directory or, if that is read-only, a temporary directory that only the user can write."""
    with suppress(OSError):
        root = Path(numba.config.CACHE_DIR or user_cache_path("semrepro"))
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
        return root
    with suppress(OSError):
        root = Path(tempfile.gettempdir(), f"semrepro-cache-{os.getuid()}")
        root.mkdir(mode=0o700, exist_ok=True)
        # The cache holds executable code, and another user could have created this directory.
        if root.lstat().st_uid == os.getuid() and not root.lstat().st_mode & 0o022:
            return root
    root = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, root)
    return root


@cache
def _get_cache_lock(source: Path) -> FileLock:
    # Numba's own key covers neither the modules that a kernel's file imports nor the constants frozen into it.
    key = repr((sorted(compute_code_hashes([source]).values()), HAS_AVX512))
    directory = _get_cache_root() / f"{source.stem}-{hashlib.sha256(key.encode()).hexdigest()[:16]}"
    directory.mkdir(exist_ok=True)
    return FileLock(directory / "lock")  # on a file system without flock, it becomes an existence lock


def compile_kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """`numba.njit` with a cache that supports a read-only install and concurrent jobs.

    Use it on functions that Python calls; those that only other kernels call need plain `numba.njit`.
    """
    if function is None:
        return partial(compile_kernel, **options)
    lock = _get_cache_lock(Path(inspect.getfile(function)))
    config: Any = numba.config
    original_directory, config.CACHE_DIR = config.CACHE_DIR, str(Path(lock.lock_file).parent)
    try:
        dispatcher: Any = numba.njit(**{"cache": True, "nogil": True, "error_model": "numpy", **options})(function)
    finally:
        config.CACHE_DIR = original_directory
    compile_unlocked = dispatcher.compile

    def compile_locked(signature: Any) -> Any:
        # Numba numbers its cache files without a lock: two writers could give one name to different code.
        with lock:
            return compile_unlocked(signature)

    dispatcher.compile = compile_locked
    return dispatcher
