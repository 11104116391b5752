"""What a script sees of its job: paths to read and write, with outputs that appear complete or not at all."""

import gc
import os
import platform
import resource
import shutil
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from semrepro.errors import InputError
from semrepro.fingerprint import LIBRARIES
from semrepro.io.files import PARTIAL_PREFIX, compute_sha256, sync_file, write_json
from semrepro.workflow.keys import Identifier, Identity, compute_key
from semrepro.workflow.layout import RECORD

FAILURE_PREFIX = "Failed: "
"""In a job's log, this starts the cause of its failure."""


@dataclass(frozen=True)
class Job:
    """A running job. Inputs and outputs are `Path`s, or lists of them, under the names that the rule gives."""

    input: SimpleNamespace
    output: SimpleNamespace
    params: SimpleNamespace
    wildcards: SimpleNamespace
    notices: list[str] = field(default_factory=list)
    """Lines that are printed at the end of every run that uses this job."""


@contextmanager
def log_failure(snakemake: Any) -> Iterator[None]:
    """Send all output to the rule's log, and end it with the cause if the block fails."""
    with Path(snakemake.log[0]).open("w") as log:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log.fileno(), stream.fileno())
    try:
        yield
    except InputError as error:
        sys.exit(f"{FAILURE_PREFIX}{error}")
    except Exception as error:
        traceback.print_exc()
        sys.exit(f"{FAILURE_PREFIX}{type(error).__name__}: {error}")


@contextmanager
def run_job(snakemake: Any) -> Iterator[Job]:
    """Run the block as the job. Its outputs go to a temporary directory, and are moved into place on success."""
    start_time = time.perf_counter() - time.process_time()  # includes the imports
    gc.freeze()  # or the collector would traverse every imported module, again at exit
    directory = Path(snakemake.output[0]).parent
    with log_failure(snakemake), tempfile.TemporaryDirectory(prefix=PARTIAL_PREFIX, dir=directory) as temporary:
        staging = Path(temporary)
        job = Job(
            input=_map_paths(snakemake.input, Path),
            output=_map_paths(snakemake.output, lambda path: staging / Path(path).name),
            params=SimpleNamespace(snakemake.params.items()),
            wildcards=SimpleNamespace(snakemake.wildcards.items()),
        )
        yield job
        record = {"identity": _verify_identity(snakemake, directory), "notices": job.notices}
        _commit_outputs(staging, directory, record | _measure_job(start_time))


def _map_paths(files: Any, convert: Callable[[str], Path]) -> SimpleNamespace:
    return SimpleNamespace(
        {name: convert(value) if isinstance(value, str) else list(map(convert, value)) for name, value in files.items()}
    )


def _verify_identity(snakemake: Any, directory: Path) -> Identity:
    """The job's identity. A result must not be stored under the key of code or data that have changed since."""
    wildcards = dict(snakemake.wildcards.items())
    identifier = Identifier(directory.parents[len(wildcards) + 1])
    inputs, params = dict(snakemake.input.items()), dict(snakemake.params.items())
    identity = identifier.identify(wildcards, inputs, params, list(snakemake.output))
    if compute_key(identity) != wildcards["key"].partition(".")[0]:
        raise InputError("The config, an input file or the code changed during the run. Run the same command again.")
    return identity


def _measure_job(start_time: float) -> dict[str, object]:
    peak_bytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    versions = {name: str(sys.modules[name].__version__) for name in LIBRARIES if name in sys.modules}
    return {
        "seconds": round(time.perf_counter() - start_time, 2),
        "peak_memory_mb": round(peak_bytes / 1e6),
        "versions": {"python": platform.python_version()} | versions,
    }


def _commit_outputs(staging: Path, directory: Path, record: dict[str, object]) -> None:
    # The job of a killed run can outlive it, and finish the same step as its replacement.
    if all((directory / output.name).exists() for output in staging.iterdir()):
        return
    digests = {}
    for file in sorted(path for path in staging.rglob("*") if path.is_file()):
        sync_file(file)
        digests[file.relative_to(staging).as_posix()] = compute_sha256(file)
    # The record goes first, so that every output that exists can be checked against it.
    write_json(directory / RECORD, record | {"outputs": digests})
    for output in list(staging.iterdir()):
        if output.is_dir():
            shutil.rmtree(directory / output.name, ignore_errors=True)
        output.replace(directory / output.name)
