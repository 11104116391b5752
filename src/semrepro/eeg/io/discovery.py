"""Finding each participant's files. This module imports no scientific library, since parsing the workflow uses it."""

import glob
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from semrepro.eeg.io.identity import (
    check_unambiguous,
    get_natural_sort_key,
    group_by_participant,
    is_cleaned,
    remove_copies,
)
from semrepro.eeg.io.parts import check_content, is_later_split, list_parts
from semrepro.eeg.io.sidecars import SIDECAR_SUFFIXES, find_sidecar, get_stem, parse_entities
from semrepro.errors import InputError
from semrepro.text import format_list

EXTENSIONS = (".vhdr", ".edf", ".bdf", ".set", ".fif", ".fif.gz")
MAX_RECORDING_COUNT = 10_000
_OTHER_FIF = re.compile(r"[-_](ave|annot|cov|eve|fwd|ica|inv|proj|trans)\.fif")  # MNE's names for its other files
_BIDS_LEVELS = ("sub-*/eeg", "sub-*/ses-*/eeg", "ses-*/eeg", "eeg")
_COPY_DIRECTORIES = ("sourcedata", "derivatives")


@dataclass(frozen=True)
class ParticipantFiles:
    """One participant's files."""

    recordings: list[Path]
    """In recording order: by name, with numbers compared as numbers."""
    files: list[Path]
    """The recordings, and every other file whose content decides what is read from them."""


def _is_recording(path: Path) -> bool:
    name = path.name.lower()
    return name.endswith(EXTENSIONS) and not name.startswith(".") and not _OTHER_FIF.search(name)


def _list_directory(directory: Path) -> list[Path]:
    """The first of these that exists: raw BIDS recordings, files in the directory, files in participant directories."""
    layouts = (
        [f"{level}/sub-*_eeg.*" for level in _BIDS_LEVELS],
        ["*"],
        [f"{level}/*" for level in _BIDS_LEVELS],
        ["sub-*/*", "sub-*/ses-*/*"],
    )
    found = (
        [path for pattern in layout for path in directory.glob(pattern) if _is_recording(path)] for layout in layouts
    )
    return next(filter(None, found), [])


def _remove_copy_directories(recordings: list[Path]) -> list[Path]:
    """Leave out a dataset's sourcedata and derivatives, if a glob has entered them beside the dataset itself."""
    depth = len(Path(os.path.commonpath(recordings)).parts)
    for name in _COPY_DIRECTORIES:
        recordings = [path for path in recordings if name not in path.parts[depth:]] or recordings
    return recordings


def _expand_path(path: Path) -> list[Path]:
    matches = [path] if os.path.lexists(path) else list(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    if not matches:
        raise InputError(f"{path} does not exist, and matches no file. Correct the path.")
    found = (file for match in matches for file in (_list_directory(match) if match.is_dir() else [match]))
    if recordings := [file.absolute() for file in found if _is_recording(file)]:
        return _remove_copy_directories(recordings)
    raise InputError(
        f"{path} holds no EEG recording. Give a BIDS root, or files ending in {', '.join(EXTENSIONS)} "
        "(the .vhdr of BrainVision, the .set of EEGLAB)."
    )


def _filter_task(recordings: list[Path], task: str | None, location: str) -> list[Path]:
    tasks = sorted({name for path in recordings if (name := parse_entities(path).get("task"))})
    if task is None:
        if len(tasks) > 1:
            raise InputError(f"{location} holds the tasks {format_list(tasks)}. Choose one with eeg.data.task.")
        return recordings
    task = task.removeprefix("task-")
    if task not in tasks:
        found = format_list(tasks) or "none"
        raise InputError(f"{location} has no task '{task}' (found: {found}). Correct eeg.data.task.")
    return [path for path in recordings if parse_entities(path).get("task") == task]


def _exclude_participants(
    groups: dict[str, list[Path]], exclude: Sequence[str], location: str
) -> dict[str, list[Path]]:
    """A participant may be named with or without `sub-`, or by the stem of one of their files."""
    aliases = {get_stem(path): name for name, paths in groups.items() for path in paths}
    aliases |= {name.removeprefix("sub-"): name for name in groups} | {name: name for name in groups}
    if unknown := [name for name in exclude if name not in aliases]:
        raise InputError(
            f"eeg.data.exclude_participants names {format_list(unknown)}, but {location} holds "
            f"{format_list(groups, 40)}. Spell each as it is there."
        )
    if remaining := groups.keys() - {aliases[name] for name in exclude}:
        return {name: groups[name] for name in sorted(remaining, key=get_natural_sort_key)}
    raise InputError(f"eeg.data.exclude_participants leaves nobody in {location}. Exclude fewer.")


def _check_one_processing_stage(recordings: Iterable[Path]) -> None:
    if len(examples := {is_cleaned(path): path for path in recordings}) > 1:
        raise InputError(
            f"{examples[True].name} is a cleaned derivative, but {examples[False]} has no cleaned copy. Finish its "
            "preprocessing, narrow eeg.data.path, or list the participant in eeg.data.exclude_participants."
        )


def _check_unshared_events(companions: dict[Path, list[Path]]) -> None:
    """Refuse a file of events that two recordings share. Only a BIDS dataset's top-level file is meant to be shared."""
    owners: dict[Path, Path] = {}
    for recording, files in companions.items():
        for file in files:
            is_top_level = file.parent != recording.parent and "sub" not in parse_entities(file)
            holds_events = file.suffix == ".vmrk" or (file.name.lower().endswith("events.tsv") and not is_top_level)
            if holds_events and owners.setdefault(file, recording) != recording:
                raise InputError(
                    f"{file} would give the events of both {owners[file].name} and {recording.name}. Give each "
                    f"recording its own, such as {get_stem(recording).removesuffix('_eeg')}_events.tsv."
                )


def _list_companions(recording: Path) -> list[Path]:
    sidecars = (find_sidecar(recording, suffix) for suffix in SIDECAR_SUFFIXES)
    return [*list_parts(recording), *(check_content(path) for path in sidecars if path)]


def _collect_files(
    recordings: list[Path], exclude: Sequence[str], pattern: str | None, location: str, *, check_names: bool
) -> dict[str, ParticipantFiles]:
    if len(unique := set(recordings)) > MAX_RECORDING_COUNT:
        raise InputError(
            f"{location} holds {len(unique):,} recordings; the limit is {MAX_RECORDING_COUNT:,}. Narrow it."
        )
    ordered = sorted(unique, key=lambda path: (get_natural_sort_key(str(path.parent)), get_natural_sort_key(path.name)))
    groups = group_by_participant([path for path in ordered if not is_later_split(path)] or ordered, pattern)
    groups = _exclude_participants(groups, exclude, location)
    if check_names:
        check_unambiguous(groups)
    groups = {name: remove_copies(name, paths) for name, paths in groups.items()}
    companions = {path: _list_companions(path) for paths in groups.values() for path in paths}
    _check_one_processing_stage(companions)
    _check_unshared_events(companions)
    return {
        name: ParticipantFiles(paths, list(dict.fromkeys(file for path in paths for file in (path, *companions[path]))))
        for name, paths in groups.items()
    }


def discover_recordings(
    path: Path, task: str | None = None, exclude: Sequence[str] = (), participant_pattern: str | None = None
) -> dict[str, ParticipantFiles]:
    """Each participant's files under a BIDS root, directory, file or glob."""
    recordings = _filter_task(_expand_path(Path(path)), task, str(path))
    return _collect_files(recordings, exclude, participant_pattern, str(path), check_names=not participant_pattern)


def group_recordings(
    paths: Sequence[Path], task: str | None = None, participant_pattern: str | None = None
) -> dict[str, ParticipantFiles]:
    """Each participant's files among several paths. Files that are named one by one may be of any task.

    `participant_pattern` applies only if it matches every file, since new recordings may be named in another way.
    Names such as P01_pre and P01_post count as two participants, which leaks nothing when they are only scored.
    """
    recordings = []
    for path in map(Path, paths):
        found = _expand_path(path)
        has_several_tasks = len({parse_entities(file).get("task") for file in found}) > 1
        recordings += _filter_task(found, task, str(path)) if has_several_tasks else found
    if participant_pattern and not all(
        any(re.search(participant_pattern, text) for text in (path.name, path.as_posix())) for path in recordings
    ):
        participant_pattern = None
    return _collect_files(recordings, (), participant_pattern, "the list of recordings", check_names=False)
