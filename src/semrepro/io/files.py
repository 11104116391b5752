"""Atomic writes, and hashes that are computed once per version of a file."""

import hashlib
import json
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

PARTIAL_PREFIX = ".semrepro-partial-"
"""The start of the name of a file or directory that is still being written."""
TIMESTAMP_RESOLUTION_NS = 2_000_000_000


def write_atomic(path: Path, content: bytes) -> None:
    """Replace `path` with `content` in one rename. A file that has this content already is not touched."""
    if path.is_file() and path.read_bytes() == content:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{PARTIAL_PREFIX}{os.getpid()}-{path.name}")
    try:
        partial.write_bytes(content)
        sync_file(partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def sync_file(path: Path) -> None:
    """Flush a file to disk, so that a power failure after a rename cannot leave part of it."""
    with path.open("rb") as file:
        os.fsync(file)


def write_json(path: Path, value: object) -> None:
    write_atomic(path, json.dumps(value, indent=1).encode() + b"\n")


def read_json(path: Path) -> Any:
    """A JSON file that semrepro wrote, or an empty dict if it is missing or damaged."""
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError, NotADirectoryError, ValueError:
        return {}


def compute_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def get_stat_signature(path: Path) -> list[int]:
    """Values that any write changes, even one that restores the modification time."""
    status = path.stat()
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


class FileCache:
    """Results of functions of a file's content, kept between runs so that recordings are read only when they change."""

    def __init__(self, path: Path) -> None:
        self._path, self._entries = path, read_json(path)

    def apply[Result](self, function: Callable[[Path], Result], file: Path) -> Result:
        """`function(file)`, which must be a JSON value."""
        name, signature = f"{function.__name__} {file.absolute()}", get_stat_signature(file)
        cached_signature, result = self._entries.get(name, (None, None))
        if cached_signature != signature:
            result = function(file)
            # A file written just now could change again within the same tick of the file system's clock.
            if time.time_ns() - signature[-1] > TIMESTAMP_RESOLUTION_NS:
                self._entries[name] = signature, result
        return result

    def get_sha256(self, file: Path) -> str | None:
        """The hash of the file's content, or None if there is no such file."""
        return self.apply(compute_sha256, file) if file.is_file() else None

    def save(self) -> None:
        write_atomic(self._path, json.dumps(self._entries).encode())
