"""The input functions that give rules the content-keyed paths of each other's outputs."""

import itertools
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from snakemake.io import ancient

from semrepro.io.files import read_json
from semrepro.workflow.keys import Identifier, Identity, compute_key, flatten_paths
from semrepro.workflow.layout import RECORD
from semrepro.workflow.resources import estimate_job_seconds, evaluate

InputFunction = Callable[[Any], Any]
"""From a job's wildcards to a path or a list of paths."""


@dataclass(eq=False)
class Step:
    """One job of a rule whose outputs are stored under a content key."""

    rule: Any
    identity: Identity
    outputs: dict[str, str | list[str]]
    upstream: list[Step]
    index: StepIndex

    @property
    def rule_name(self) -> str:
        return self.rule.name

    def estimate_seconds(self) -> float:
        return estimate_job_seconds(self.rule, SimpleNamespace(**self.identity["wildcards"]))

    @cached_property
    def paths(self) -> list[str]:
        return flatten_paths(self.outputs.values())

    @property
    def directory(self) -> Path:
        return Path(self.paths[0]).parent

    def is_complete(self) -> bool:
        return all(Path(path).exists() for path in self.paths)

    @cached_property
    def is_forced(self) -> bool:
        """Whether --forcerun names this step or one that it depends on."""
        targets = self.index.get_forced_targets()
        return any(name in targets for name in (self.rule_name, *self.paths)) or any(
            step.is_forced for step in self.upstream
        )


class StepIndex:
    """Derives each job's key from its rule's own inputs and params, so that the two cannot disagree."""

    def __init__(
        self, results: Path, get_forced_targets: Callable[[], Collection[str]], *, hashes_inputs: bool = True
    ) -> None:
        self.results, self.get_forced_targets = results, get_forced_targets
        self.identifier = Identifier(results, hashes_inputs=hashes_inputs)
        self._steps_by_job: dict[tuple[str, ...], Step] = {}
        self._steps_by_key: dict[str, Step] = {}

    def stored(self, rule: Any, *names: str, each: InputFunction | None = None, **values: Any) -> InputFunction:
        """An input function for the outputs `names` of `rule`.

        Each of the rule's wildcards takes its value from `values` (a string, a list to expand, or a function of the
        consumer's wildcards), from the dicts that `each` returns, or else from the consumer.
        """
        required = [name for name in dict.fromkeys(re.findall(r"\{(\w+)", rule.output[0])) if name != "key"]

        def get_paths(wildcards: Any) -> Any:
            given = {name: evaluate(value, wildcards) for name, value in values.items()}
            axes = [[value] if isinstance(value, str | int) else list(value) for value in given.values()]
            paths = []
            for row, *combination in itertools.product(each(wildcards) if each else [{}], *axes):
                chosen = row | dict(zip(given, combination, strict=True))
                job = {name: str(chosen[name] if name in chosen else getattr(wildcards, name)) for name in required}
                outputs = [self._resolve(rule, job).outputs[name] for name in names]
                paths += [self.flag_path(path, wildcards) for path in flatten_paths(outputs)]
            is_scalar = not each and all(isinstance(value, str | int) for value in given.values())
            return paths[0] if is_scalar and len(names) == 1 and isinstance(outputs[0], str) else paths

        return get_paths

    def flag_path(self, path: str, wildcards: Any) -> str:
        """Hide a stored file's modification time, which a copy changes, unless --forcerun must propagate through it."""
        is_key_computation = isinstance(wildcards, SimpleNamespace)
        return path if is_key_computation or self.get_step(path).is_forced else ancient(path)

    def wait_for(self, get_paths: InputFunction) -> InputFunction:
        """For the input `after`: a job starts after these files exist, but a finished job is not repeated for them."""

        def get_awaited_paths(wildcards: Any) -> list[str]:
            paths = flatten_paths(get_paths(wildcards))
            step = self._steps_by_key.get(getattr(wildcards, "key", ""))
            return [path for path in paths if not (step and step.is_complete()) or Path(path).exists()]

        return get_awaited_paths

    def get_step(self, path: str) -> Step:
        """The step that writes a path which `stored` has returned."""
        return self._steps_by_key[path.rsplit("/", 2)[1]]

    def collect_steps(self, paths: Iterable[str]) -> list[Step]:
        """The steps that write `paths`, and all steps that those depend on, each after its dependencies."""
        collected: dict[Step, None] = {}

        def visit(step: Step) -> None:
            if step not in collected:
                for dependency in step.upstream:
                    visit(dependency)
                collected[step] = None

        for path in paths:
            visit(self.get_step(path))
        return list(collected)

    def _resolve(self, rule: Any, wildcards: dict[str, str]) -> Step:
        job = (rule.rule.name, *wildcards.values())
        if job in self._steps_by_job:
            return self._steps_by_job[job]
        inputs = _evaluate_items(dict(rule.input.items()), wildcards)
        patterns = _format_outputs(rule, wildcards | {"key": "{key}"})
        identity = self.identifier.identify(
            wildcards, inputs, _evaluate_items(dict(rule.params.items()), wildcards), flatten_paths(patterns.values())
        )
        prefix, key = self.identifier.steps_prefix, compute_key(identity)
        upstream = [self.get_step(path) for path in flatten_paths(inputs.values()) if path.startswith(prefix)]
        # A damaged step is rebuilt beside itself, as `<key>.1` and so on, so that planning deletes nothing.
        parent = Path(flatten_paths(patterns.values())[0]).parents[1]
        latest = max((int(path.suffix[1:]) for path in parent.glob(f"{key}.[0-9]*")), default=0)
        for attempt in (latest, latest + 1):
            name = f"{key}.{attempt}" if attempt else key
            step = Step(rule.rule, identity, _format_outputs(rule, wildcards | {"key": name}), upstream, self)
            if not self._is_damaged(step):
                break
        self._steps_by_job[job] = self._steps_by_key[name] = step
        return step

    def _is_damaged(self, step: Step) -> bool:
        """Whether an output that exists differs from the step's record, or has no record."""
        existing = {Path(path).name for path in step.paths if Path(path).exists()}
        if not existing:
            return False
        digests = read_json(step.directory / RECORD).get("outputs")
        return digests is None or any(
            self.identifier.file_cache.get_sha256(step.directory / name) != digest
            for name, digest in digests.items()
            if name.partition("/")[0] in existing
        )


def _evaluate_items(items: Mapping[str, Any], wildcards: dict[str, str]) -> dict[str, Any]:
    """A rule's named inputs or params, as Snakemake resolves them for one job."""
    namespace = SimpleNamespace(**wildcards)

    def resolve(value: Any) -> Any:
        if isinstance(value, str):
            return value.format_map(wildcards)
        return [resolve(item) for item in value] if isinstance(value, list) else evaluate(value, namespace)

    return {name: resolve(value) for name, value in items.items()}


def _format_outputs(rule: Any, wildcards: dict[str, str]) -> dict[str, Any]:
    return _evaluate_items(dict(rule.output.items()), wildcards)


def user_files(paths: Any) -> InputFunction:
    """An input function for the user's files. Their content is in the key, so their modification time is ignored."""
    return lambda wildcards: [ancient(path) for path in flatten_paths(evaluate(paths, wildcards))]
