"""The progress display, and the record of a run's jobs and errors, from Snakemake's structured log events."""

import logging
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID
from snakemake_interface_logger_plugins.common import LogEvent

from semrepro.config.loader import STUDIES
from semrepro.io.files import read_json
from semrepro.report.summary import format_conclusion
from semrepro.workflow.estimates import estimate_remaining_seconds, format_duration
from semrepro.workflow.layout import RECORD
from semrepro.workflow.steps import Step

LINE_INTERVAL_SECONDS = 20
"""If stderr is not a terminal, progress is printed at most this often."""


def _get_study(rule: str) -> str:
    return prefix if (prefix := rule.partition("_")[0]) in STUDIES else "report"


class Monitor(logging.Handler):
    """Shows one progress bar per study, the time left on `core_count` cores, and each study's conclusion when known."""

    def __init__(self, *, dry_run: bool, core_count: int) -> None:
        super().__init__()
        self.has_started = False
        """False if Snakemake was only asked to print something, such as the rule graph."""
        self.steps: dict[str, Step] = {}
        """All steps of the config, by key."""
        self.scheduled: dict[int, tuple[str, Step | None]] = {}
        """The rule and step of each job that has started or, in a dry run, would start."""
        self.failures: dict[Path, str] = {}
        """The log and rule of each failed job."""
        self.errors: list[str] = []
        self.dry_run, self._core_count, self._line_time = dry_run, core_count, time.monotonic()
        self._pending: dict[Step, float] = {}
        self._finished: list[tuple[str, float, float]] = []
        console = Console(stderr=True)
        columns = ("{task.description:<11}", BarColumn(), MofNCompleteColumn(), "jobs", "{task.fields[time_left]}")
        self._progress = Progress(*columns, console=console, refresh_per_second=1, disable=not console.is_terminal)
        self._tasks: dict[str, TaskID] = {}

    def emit(self, record: Any) -> None:
        match getattr(record, "event", None):
            case "steps":
                self.steps = {step.directory.name: step for step in record.steps}
                self._pending = {step: step.estimate_seconds() for step in record.steps if not step.is_complete()}
            case LogEvent.WORKFLOW_STARTED:
                self.has_started = True
            case LogEvent.RUN_INFO if not self.dry_run:
                self._start_progress(record.stats)
            case LogEvent.JOB_INFO:
                self.scheduled[record.jobid] = record.rule_name, self.steps.get(record.wildcards.get("key"))
            case LogEvent.JOB_FINISHED if record.job_id in self.scheduled:
                self._finish_job(*self.scheduled[record.job_id])
            case LogEvent.JOB_ERROR:
                self.failures |= {Path(log): record.rule_name for log in record.log[:1]}
            case LogEvent.GROUP_ERROR:
                jobs = record.job_error_info
                self.failures |= {Path(log): job["rule_name"] for job in jobs for log in job["log"][:1]}
            case _ if record.levelno >= logging.ERROR:
                self.errors.append(record.getMessage())

    def close(self) -> None:
        if self._progress.live.is_started:
            self._progress.stop()
        super().close()

    def format_time_left(self) -> str:
        pending = [(step.rule_name, seconds) for step, seconds in self._pending.items()]
        seconds = estimate_remaining_seconds(pending, self._finished) / self._core_count
        return f"{format_duration(seconds)} on {'one core' if self._core_count == 1 else f'{self._core_count} cores'}"

    def _start_progress(self, job_counts: dict[str, int]) -> None:
        totals: Counter[str] = Counter()
        for rule, count in job_counts.items():
            totals[_get_study(rule)] += count * (rule != "total")
        for study in filter(totals.get, (*STUDIES, "report")):
            self._tasks[study] = self._progress.add_task(study, total=totals[study], time_left="")
        print(f"Jobs to run: {totals.total()}. Estimated time: {self.format_time_left()}.", file=sys.stderr)
        if not self._progress.disable:
            self._progress.start()

    def _finish_job(self, rule: str, step: Step | None) -> None:
        if step and step in self._pending:
            estimate = self._pending.pop(step)
            self._finished.append((rule, estimate, read_json(step.directory / RECORD).get("seconds", estimate)))
        study, time_left = _get_study(rule), f"Time left: {self.format_time_left()}." if self._pending else ""
        self._progress.advance(self._tasks[study])
        self._progress.update(list(self._tasks.values())[-1], time_left=time_left)
        # The last study's conclusion is printed with the summary.
        is_early = any(_get_study(other.rule_name) not in (study, "report") for other in self._pending)
        if step and rule == f"{study}_figures" and is_early:
            print(format_conclusion(study, Path(str(step.outputs["section"]))), file=sys.stderr)
        if self._progress.disable and time.monotonic() - self._line_time > LINE_INTERVAL_SECONDS:
            counts = ", ".join(f"{task.description} {task.completed}/{task.total}" for task in self._progress.tasks)
            print(f"Jobs done: {counts}. {time_left}".rstrip(), file=sys.stderr)
            self._line_time = time.monotonic()
