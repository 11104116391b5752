"""Running Snakemake for the command line, with a progress display and a short cause of failure."""

import contextlib
import io
import logging
import os
import shutil
import signal
import sys
import tempfile
import threading
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

import psutil
from snakemake.cli import args_to_api, parse_args
from snakemake.exceptions import CliException
from snakemake_interface_common.exceptions import ApiError

from semrepro.bundled_files import PROFILES, ROOT
from semrepro.config.loader import Config
from semrepro.config.snakemake import ESTIMATE_ONLY, encode_config
from semrepro.errors import InputError
from semrepro.workflow.explanation import explain_steps
from semrepro.workflow.job import FAILURE_PREFIX
from semrepro.workflow.monitor import Monitor
from semrepro.workflow.session import EVENT_LOGGER, read_notices

RESERVED_OPTIONS = {
    **dict.fromkeys(["--config", "-C", "--configfile", "--configfiles"], "--config"),
    **dict.fromkeys(["--directory", "-d"], "--out"),
}
"""Snakemake's options that the launcher sets, each with the option to use instead."""
FULL_DISK_BYTES = 20_000_000
RESUME = "Finished jobs are kept, and the same command resumes from them."


def build_arguments(
    config: Config, results: Path, cores: int | None, profile: str | None, extra: list[str]
) -> list[str]:
    """Snakemake's command line. `profile` is one of ours, a directory, or a name that Snakemake knows."""
    for argument in extra:
        if replacement := RESERVED_OPTIONS.get(argument.partition("=")[0]):
            raise InputError(f"{argument} cannot be passed to Snakemake. Give semrepro {replacement}, before the --.")
    arguments = ["--snakefile", str(ROOT / "Snakefile"), "--config", f"encoded={encode_config(config, results)}"]
    arguments += ["--logger", "semrepro"]
    if profile:
        candidates = (Path(profile).absolute(), PROFILES / profile)
        directories = (path for path in candidates if any(path.glob("config*.yaml")) or any(path.glob("profile*.yaml")))
        arguments += ["--profile", str(next(directories, profile))]
    else:
        arguments += ["--resources", f"mem_mb={psutil.virtual_memory().available // 10**6}"]
        # Under the default of 100/1s, each finished job leaves a timer that wakes the scheduler every second.
        arguments += ["--max-jobs-per-timespan", "1000000/1w"]
    # A profile's own cores apply: on a cluster, this machine's would cap every job.
    if cores or not profile:
        arguments += ["--cores", str(cores or "all")]
    return [*arguments, "--workflow-profile", str(PROFILES / "default"), *extra]


def run_workflow(arguments: list[str], results: Path) -> Monitor:
    """Run Snakemake in this process, so that it cannot outlive the command. Raises `InputError` if it fails."""
    parser, options = _parse_arguments(arguments)
    # Snakemake creates `.snakemake/` in its working directory, also when it only prints.
    only_prints = options.dryrun or options.dag or options.rulegraph or options.filegraph or options.list_rules
    if paths := os.environ.get("PYTHONPATH"):  # the jobs run in another directory
        os.environ["PYTHONPATH"] = os.pathsep.join(str(Path(path).absolute()) for path in paths.split(os.pathsep))
    with tempfile.TemporaryDirectory() as temporary, _capture_job_stderr(Path(temporary, "stderr")) as job_stderr:
        monitor = Monitor(dry_run=options.dryrun, core_count=options.cores or 1)
        options.directory = Path(temporary) if only_prints else results
        options.directory.mkdir(parents=True, exist_ok=True)
        if not _run_snakemake(parser, options, monitor):
            raise InputError(_describe_failure(monitor, results, job_stderr))
    return monitor


def estimate_first_run(config: Config) -> str:
    """The time of all jobs on this machine, in words, without hashing the user's files."""
    with tempfile.TemporaryDirectory() as directory, contextlib.redirect_stdout(io.StringIO()):
        # Reading the Snakefile lists the steps. A dry run would also build Snakemake's graph, in five times as long.
        arguments = build_arguments(config, Path(directory), None, None, ["--list-rules"])
        arguments.insert(arguments.index("--config") + 1, f"{ESTIMATE_ONLY}=True")
        return run_workflow(arguments, Path(directory)).format_time_left()


def describe_run(monitor: Monitor, results: Path) -> list[str]:
    """The lines to print after a run, or a dry run."""
    if not monitor.has_started:
        return []
    lines = [] if monitor.scheduled else [f"Nothing to do: all {len(monitor.steps)} steps are up to date."]
    if monitor.dry_run:
        pending = [step for _, step in monitor.scheduled.values() if step and step.identity["rule"] != "provenance"]
        if pending:
            return [*explain_steps(pending, results), f"Estimated time: {monitor.format_time_left()}."]
        return lines or ["Nothing to compute. The stored results would be copied into place."]
    summary = results / "summary.txt"
    if not summary.is_file():
        return [*lines, "The report is still to be written."]
    return [*lines, summary.read_text(encoding="utf-8"), *read_notices(results), f"Report: {results / 'report.html'}"]


def _parse_arguments(arguments: list[str]) -> tuple[ArgumentParser, Namespace]:
    try:
        with contextlib.redirect_stderr(io.StringIO()) as messages:  # it announces the profile, or its whole usage
            return parse_args(arguments)
    except SystemExit as end:
        if end.code:
            raise InputError(messages.getvalue().strip().rpartition("\n")[2]) from None
        raise


@contextlib.contextmanager
def _capture_job_stderr(file: Path) -> Iterator[Path]:
    """Send to `file` what jobs write before they open their logs, such as the traceback of Ctrl-C during an import."""
    descriptor = sys.stderr.fileno()
    with os.fdopen(os.dup(descriptor), "w", buffering=1, errors="replace") as terminal, file.open("w") as captured:
        os.dup2(captured.fileno(), descriptor)
        try:
            with contextlib.redirect_stderr(terminal):
                yield file
        finally:
            os.dup2(terminal.fileno(), descriptor)


def _run_snakemake(parser: ArgumentParser, options: Namespace, monitor: Monitor) -> bool:
    """Whether Snakemake succeeded. It handles Ctrl-C itself, and reports it as any other failure."""
    interrupted = threading.Event()

    def record_interrupt(*_: object) -> None:
        interrupted.set()
        raise KeyboardInterrupt

    logger = logging.getLogger(EVENT_LOGGER)
    logger.addHandler(monitor)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    logging.raiseExceptions = False  # a full disk would print a traceback for each line of Snakemake's log
    signal.signal(signal.SIGINT, record_interrupt)
    try:
        if args_to_api(options, parser):
            return True
    except KeyboardInterrupt:
        pass
    except (ApiError, CliException) as error:
        raise InputError(f"Snakemake: {error}") from None
    finally:
        logger.removeHandler(monitor)
        monitor.close()
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer):  # Python would wait for it at exit
                thread.cancel()
    if interrupted.is_set():
        raise InputError(f"Interrupted. {RESUME}")
    return False


def _describe_failure(monitor: Monitor, results: Path, job_stderr: Path) -> str:
    if results.is_dir() and shutil.disk_usage(results).free < FULL_DISK_BYTES:
        return f"{results}: the disk is full. Free some space. {RESUME}"
    last_line = job_stderr.read_text(errors="replace").strip().rpartition("\n")[2].removeprefix("Error: ")
    fallback = last_line or "A job stopped without a message. It may have exceeded its memory or time limit."
    causes: dict[str, str] = {}
    for log, rule in monitor.failures.items():
        _, failed, cause = log.read_text(errors="replace").rpartition(FAILURE_PREFIX) if log.is_file() else ("", "", "")
        causes.setdefault(cause.strip() if failed else fallback, f"The rule {rule} failed; its log is {log}")
    if causes:
        return "\n".join(f"{cause}\n{location}" for cause, location in list(causes.items())[:3])
    message = "\n".join(monitor.errors[:1])[:1500]
    return f"Snakemake stopped. {message}\n{RESUME} Its logs are in {results / '.snakemake' / 'log'}"
