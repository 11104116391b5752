"""Content keys: a job's directory is named by a hash of all that decides its result, so it is never stale."""

import hashlib
import json
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any, TypedDict

from semrepro.bundled_files import SCRIPTS
from semrepro.errors import InputError
from semrepro.fingerprint import compute_code_hashes, find_module_files, get_source_name, summarize_source
from semrepro.io.files import FileCache, compute_sha256
from semrepro.workflow.layout import FILE_CACHE, STEPS

ORDERING_INPUT = "after"
"""The name of an input that only orders jobs, and is not part of the key."""


class Identity(TypedDict):
    """All that decides a job's result."""

    rule: str
    wildcards: dict[str, str]
    code: list[str]
    """`<name>:<hash>` of the script and of each module that it imports."""
    params: dict[str, Any]
    inputs: dict[str, list[str]]
    """The path under `steps/` of each stored file, and `<name>:<hash>` of each other file."""
    outputs: list[str]


def compute_key(identity: Identity) -> str:
    return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:16]


def flatten_paths(value: Any) -> list[str]:
    """A path, or nested lists of paths, as a flat list."""
    if isinstance(value, str | Path):
        return [value if isinstance(value, str) else str(value)]  # `str` would drop Snakemake's flags
    return [path for item in value for path in flatten_paths(item)]


class Identifier:
    """Describes the jobs of one results directory. The Snakefile and a running job both use it, and must agree.

    Without `hashes_inputs`, no user's file is read. Such keys serve only to list jobs, and a job would reject them.
    """

    def __init__(self, results: Path, *, hashes_inputs: bool = True) -> None:
        self._hashes_inputs = hashes_inputs
        self.file_cache = FileCache(results / FILE_CACHE)
        self.user_files: dict[str, str] = {}
        """The hash of each input that is not a stored file."""
        self.steps_prefix = f"{results / STEPS}/"
        self._describe_code = cache(self._describe_code)  # type: ignore[method-assign]

    def identify(
        self,
        wildcards: Mapping[str, str],
        inputs: Mapping[str, Any],
        params: Mapping[str, Any],
        outputs: list[str],
    ) -> Identity:
        """The identity of the job with these resolved inputs and params. `outputs` may be patterns."""
        # From the path, since an importing workflow may rename the rule.
        rule = outputs[0].removeprefix(self.steps_prefix).partition("/")[0]
        return {
            "rule": rule,
            "wildcards": {name: value for name, value in wildcards.items() if name != "key"},
            "code": self._describe_code(rule, tuple(params.get("modules", ()))),
            "params": json.loads(json.dumps(dict(params))),
            "inputs": {
                name: [self._describe_input(path) for path in flatten_paths(paths)]
                for name, paths in inputs.items()
                if name != ORDERING_INPUT
            },
            "outputs": [path.rpartition("/")[2] for path in outputs],
        }

    def _describe_code(self, rule: str, modules: tuple[str, ...]) -> list[str]:
        files = [SCRIPTS / f"{rule}.py", *(file for module in modules for file in find_module_files(module))]
        hashes = compute_code_hashes(files, partial(self.file_cache.apply, summarize_source))
        return sorted(f"{get_source_name(file)}:{digest}" for file, digest in hashes.items())

    def _describe_input(self, path: str) -> str:
        if path.startswith(self.steps_prefix):
            directory, key, name = path.removeprefix(self.steps_prefix).rsplit("/", 2)
            # A step that replaces a damaged one has a suffix, and the same content.
            return f"{directory}/{key.partition('.')[0]}/{name}"
        if not self._hashes_inputs:
            return path
        if path not in self.user_files:
            try:
                self.user_files[path] = self.file_cache.apply(compute_sha256, Path(path))
            except OSError as error:
                is_link = Path(path).is_symlink()
                remedy = "It links to a missing file: download its content." if is_link else "Check the path."
                raise InputError(f"{path}: cannot be read ({error.strerror}). {remedy}") from None
        return f"{Path(path).name}:{self.user_files[path]}"
