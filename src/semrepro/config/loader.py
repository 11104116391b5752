"""The typed config, and how presets and YAML files are layered into it."""

import os
from collections.abc import Collection, Iterable
from functools import reduce
from pathlib import Path
from typing import Any, Literal, get_args

import yaml
from pydantic import Field, ValidationError, ValidationInfo, field_validator

from semrepro.bundled_files import CONFIG
from semrepro.config.base import Settings, get_section_model
from semrepro.config.sweep import validate_axes
from semrepro.dementia.settings import DementiaSettings
from semrepro.eeg.settings import EegSettings
from semrepro.errors import InputError
from semrepro.perirhinal.settings import PerirhinalSettings
from semrepro.robustness import GRID, RobustnessSettings, Value

StudyName = Literal["dementia", "perirhinal", "eeg"]
STUDIES: tuple[StudyName, ...] = get_args(StudyName)
PRESETS = ("quick", "robustness")
MAX_BYTES = 1_000_000
MAX_VALUE_COUNT = 100_000

Values = dict[str, Any]
"""A config as it was parsed, before validation."""


class Config(Settings):
    """Everything that a run reads, other than data."""

    seed: int = Field(default=0, ge=0)
    """Every random number follows from this and from what is being computed."""
    studies: list[StudyName] = Field(default=list(STUDIES), min_length=1)
    """The studies to run when the command names none."""
    note: str = ""
    """A line for the top of the report."""
    dementia: DementiaSettings = DementiaSettings()
    """A deep linear network loses neurons, with and without relearning."""
    perirhinal: PerirhinalSettings = PerirhinalSettings()
    """Kohonen grids model recognition memory under delay and difficulty."""
    eeg: EegSettings = EegSettings()
    """An attention BiGRU detects semantic incongruity in single trials."""
    robustness: RobustnessSettings = RobustnessSettings()
    """How each claim is decided again as unstated settings vary."""

    @field_validator("studies")
    @classmethod
    def _sort_studies(cls, studies: list[StudyName]) -> list[StudyName]:
        return [study for study in STUDIES if study in studies]

    @field_validator("robustness")
    @classmethod
    def _type_grid(cls, robustness: RobustnessSettings, info: ValidationInfo) -> RobustnessSettings:
        parameters = {}
        for study, axes in robustness.parameters.items():
            if study not in STUDIES:
                raise ValueError(f"parameters: '{study}' is not a study. Choose among {', '.join(STUDIES)}.")
            if section := info.data.get(study):  # else it has an error of its own
                parameters[study] = validate_axes(study, axes, section)
        return robustness.model_copy(update={"parameters": parameters})

    @property
    def grids(self) -> dict[str, dict[str, list[Value]]]:
        """The values of each swept setting, for each selected study that has a sweep."""
        parameters = self.robustness.parameters if self.robustness.mode == GRID else {}
        return {study: parameters[study] for study in self.studies if parameters.get(study)}


class _TextLoader(yaml.SafeLoader):
    """Leaves scalars as text for pydantic to type: YAML alone reads the event code 010 as 8, and `no` as false."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"'{key.value}' is given twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def load_config(
    sources: Iterable[str | Path] = (), overrides: Values | None = None, ignored_keys: Collection[str] = ()
) -> Config:
    """config/config.yaml, then each preset or file of `sources`, then `overrides`. Later ones win; lists replace."""
    files = [CONFIG / "config.yaml", *(CONFIG / f"{name}.yaml" if name in PRESETS else Path(name) for name in sources)]
    layers = [(str(file), _resolve_paths(_read_file(file), Config, file.absolute().parent)) for file in files]
    layers.append(("the command line", _resolve_paths(overrides or {}, Config, Path.cwd())))
    merged = reduce(_merge_values, (values for _, values in layers))
    try:
        return Config.model_validate({key: value for key, value in merged.items() if key not in ignored_keys})
    except ValidationError as error:
        messages = dict.fromkeys(_format_error(detail, layers) for detail in error.errors())
        raise InputError("\n".join(list(messages)[:5])) from None


def _read_file(file: Path) -> Values:
    if not file.is_file():
        raise InputError(f"{file}: no such config. Name a YAML file, or a preset: {', '.join(PRESETS)}.")
    if file.stat().st_size > MAX_BYTES:
        raise InputError(f"{file}: is over {MAX_BYTES // 10**6} MB, too large for a config. Name a YAML file.")
    try:
        values = yaml.load(file.read_bytes(), _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{file}, line {line}: {error.problem}. Fix the YAML there; indent with spaces.") from None
    # PyYAML lets the errors of explicit tags, such as `!!int abc`, and of deep nesting pass as they are.
    except Exception as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{file}: cannot be read ({cause}). Save it as plain YAML in UTF-8, without tags.") from None
    if not isinstance(values, dict | None):
        raise InputError(f"{file}: is not a config. Write lines of 'key: value'; `semrepro init` writes an example.")
    if _count_values(values, MAX_VALUE_COUNT) > MAX_VALUE_COUNT:
        raise InputError(f"{file}: expands to over {MAX_VALUE_COUNT:,} values. Remove its recursive or nested aliases.")
    return values or {}


def _count_values(root: object, limit: int) -> int:
    """The number of nested values, counted only until it exceeds `limit`."""
    count, pending = 0, [root]
    while pending and count <= limit:
        value = pending.pop()
        children = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        count += len(children)
        pending.extend(children)
    return count


def _is_path_type(annotation: Any) -> bool:
    return annotation is Path or any(map(_is_path_type, get_args(annotation)))


def _resolve_paths(values: Values, model: type[Settings], directory: Path) -> Values:
    """`values` with its paths made absolute from `directory`, and without its empty sections."""
    resolved = dict(values)
    for key, field in model.model_fields.items():
        value, section = values.get(key), get_section_model(field)
        if section and value is None:
            resolved.pop(key, None)
        elif section and isinstance(value, dict):
            resolved[key] = _resolve_paths(value, section, directory)
        elif _is_path_type(field.annotation) and isinstance(value, str | Path):
            if "\0" in str(value):
                raise InputError(
                    f"{key}: the path {value!r} holds a NUL character. In YAML, write it in single quotes."
                )
            # Unlike `Path.expanduser`, this leaves an unknown user's name as it is, to be reported as a missing file.
            resolved[key] = directory / os.path.expanduser(value) if value else None  # noqa: PTH111
    return resolved


def _merge_values(base: Values, update: Values) -> Values:
    return base | {
        key: _merge_values(base[key], value) if isinstance(value, dict) and isinstance(base.get(key), dict) else value
        for key, value in update.items()
    }


def _count_present_keys(values: Any, keys: list[Any]) -> int:
    """How many of the nested `keys` are in `values`."""
    is_present = keys and isinstance(values, dict) and keys[0] in values
    return 1 + _count_present_keys(values[keys[0]], keys[1:]) if is_present else 0


def _format_error(detail: Any, layers: list[tuple[str, Values]]) -> str:
    """One of pydantic's errors, with the last file that set the key."""
    keys, message = list(detail["loc"]), detail["msg"].removeprefix("Value error, ")
    unknown = [message.split("'")[1]] if message.startswith("unknown key") else []
    source, values = max(reversed(layers), key=lambda layer: _count_present_keys(layer[1], keys + unknown))
    location = ".".join(map(str, keys[: _count_present_keys(values, keys)]))
    if detail["type"] == "model_type":
        message = "should be a section of 'key: value' lines"
    elif detail["type"] != "value_error":
        message = f"{message.replace('Input should', 'should')}, not {str(detail['input'])[:60]!r}"
    return f"{source}: {location + ': ' if location else ''}{message}"
