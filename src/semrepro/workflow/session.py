"""What the Snakefile does before and after Snakemake runs its jobs."""

import logging
import os
import shlex
import sys
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout
from snakemake.logging import logger

from semrepro.bundled_files import ROOT
from semrepro.errors import InputError, exit_on_input_error
from semrepro.io.files import read_json, write_json
from semrepro.workflow.exports import Exports
from semrepro.workflow.layout import CURRENT_STEPS, STEPS
from semrepro.workflow.steps import StepIndex

EVENT_LOGGER = "semrepro.events"
"""The logger on which the launcher receives Snakemake's events, and the steps of the run."""


def prepare_job_environment() -> None:
    """Let the jobs' Python start and import semrepro, also inside the environment of `--sdm conda`."""
    # Snakemake and its Slurm plugin write this path into shell commands without quoting it.
    if Path(sys.executable).exists():
        sys.executable = shlex.quote(sys.executable)
    # An installed semrepro is found beside Snakemake, whose directory each script appends to its search path.
    if (source_directory := ROOT / "src").is_dir():
        paths = [*os.environ.get("PYTHONPATH", "").split(os.pathsep), str(source_directory)]
        os.environ["PYTHONPATH"] = os.pathsep.join(dict.fromkeys(filter(None, paths)))


def acquire_lock(results: Path) -> BaseFileLock:
    """Lock the results directory. The operating system releases the lock however the process ends."""
    lock = FileLock(results / STEPS / "lock", timeout=0, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            f"{results}: another run is using this directory. Wait for it to end, or choose another with --out."
        ) from None
    except OSError as error:
        raise InputError(
            f"{results}: cannot be written ({error.strerror}). Choose another directory with --out."
        ) from None
    return lock


def read_notices(results: Path) -> list[str]:
    """What the run's jobs tell the user, such as an animal that was excluded."""
    return [line for step in read_json(results / "provenance" / "steps.json") for line in step["notices"]]


class Session:
    """One invocation of Snakemake on one results directory."""

    def __init__(self, index: StepIndex, exports: Exports) -> None:
        self._index, self._exports = index, exports

    def check(self) -> None:
        """Compute all keys, and stop with a short message if an input is unusable. Changes nothing."""
        with exit_on_input_error():
            self._exports.check_inputs()
        logging.getLogger(EVENT_LOGGER).info("", extra={"event": "steps", "steps": self._exports.list_all_steps()})

    def start(self) -> None:
        """Lock the directory, and remove the published files that the config no longer gives."""
        results = self._index.results
        with exit_on_input_error():
            self._lock = acquire_lock(results)
        directories = [step.directory.relative_to(results).as_posix() for step in self._exports.list_all_steps()]
        write_json(results / CURRENT_STEPS, directories)
        for note in self._exports.remove_outdated():
            print(note, file=sys.stderr)
        # The jobs verify their keys, and need not hash the recordings and the code again.
        self._index.identifier.file_cache.save()

    def finish(self) -> None:
        """Print the jobs' notices under plain Snakemake. The launcher prints them after its summary."""
        for notice in read_notices(self._index.results):
            logger.warning(notice)
