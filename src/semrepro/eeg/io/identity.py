"""Which participant a recording belongs to, and which recordings are copies of one another, from names alone."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from semrepro.eeg.io.sidecars import get_stem, parse_entities
from semrepro.errors import InputError

_WORD_START = r"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))"
_TYPE_SUFFIX = re.compile(r"([-_. ](raw|epo|eeg|meg))+$", re.IGNORECASE)
_BIDS_LABEL = re.compile(r"(?<![^\W_])sub-([^_]+)", re.IGNORECASE)
_RUN_MARKER = re.compile(
    rf"[-_. ]*{_WORD_START}(?i:run|block|blk|session|sess|ses|day|visit|split)(?:[-_. ]?\d+|[-_. ][a-z]|[-_. ]?[A-Z])"
    r"(?![a-z])|_(?:ses|acq|run|task|proc|desc)-[^_]+"
)
_PART_MARKER = re.compile(r"(?<=\d)[-_. ]*(?i:part|rec|recording|segment)[-_. ]?\d+")  # elsewhere: "participant"
_PROCESSING_STAGE = re.compile(
    r"_(?:proc|desc|space)-[^_]+|[-_. ]+\(?(?:raw|epo|epochs|epoched|eeg|clean|cleaned|filt|filtered|ica|pruned|preproc"
    r"|preprocessed|processed|resampled|downsampled|reref|copy|backup|orig|original)\)?(?![^\W_])",
    re.IGNORECASE,
)
_DATE = re.compile(r"(?<!\d)(19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d([-_T ]?[0-2]\d([-_.]?[0-5]\d){1,2})?(?!\d)")
_PARTICIPANT_FIELD = re.compile(r"(p|pp|s|sub|subj|subject|participant|vp|id)\d+")
_LABEL_BEFORE_SESSION = re.compile(r"sub-[^-. ]*\d(?=[-. ]|[a-z]+$)|sub-.+(?=[-. ](pre|post)$)")
_PATTERN_REMEDY = "set eeg.data.participant_pattern to a regular expression with the group `participant`"


def get_natural_sort_key(text: str) -> tuple[list[str | int], str]:
    """A sort key under which run-2 comes before run-10."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", text))], text


def _remove_run_markers(name: str) -> str:
    return _PART_MARKER.sub("", _RUN_MARKER.sub("", name)).strip("-_. ")


def _normalize_label(label: str) -> str:
    """One spelling for P01, p01 and P1."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", label.casefold())


def _find_bids_label(name: str) -> str | None:
    match = _BIDS_LABEL.search(name)
    return f"sub-{_remove_run_markers(match[1]) or match[1]}" if match else None


def _find_directory_label(recording: Path) -> str | None:
    names = (directory.name for directory in recording.parents[:3])
    return next((_find_bids_label(name) for name in names if _BIDS_LABEL.fullmatch(name)), None)


def infer_participant(recording: Path) -> str:
    """The `sub-<label>` of the file or its directory, else the name without run markers, else the directory's name."""
    name = _TYPE_SUFFIX.sub("", get_stem(recording))
    label, directory_label = _find_bids_label(name), _find_directory_label(recording)
    if label and directory_label and directory_label.startswith(f"{label}-"):  # such as sub-01-raw/
        return label
    if label and directory_label and label != directory_label and not label.startswith(f"{directory_label}-"):
        raise InputError(f"{recording} is named {label} but lies in the directory of {directory_label}. Correct one.")
    names = (_remove_run_markers(part) for part in (name, *reversed(recording.parent.parts)))
    return directory_label or label or next(filter(None, names))


def _match_participant(recording: Path, pattern: str) -> str:
    matches = list(re.finditer(pattern, recording.name))[:1] or list(re.finditer(pattern, recording.as_posix()))
    if not matches or not matches[-1]["participant"]:
        raise InputError(
            f"eeg.data.participant_pattern finds no participant in {recording}. Correct it, or narrow eeg.data.path."
        )
    return matches[-1]["participant"].replace("/", "_")


def _split_fields(label: str) -> list[str]:
    """The fields of a name, without dates: "P01a_2024-05-01" gives p1 and a."""
    fields = re.findall(r"[^\W\d_]*\d+|[^\W\d_]+", _DATE.sub("", _TYPE_SUFFIX.sub("", label)))
    return [_normalize_label(field) for field in fields]


def _find_identifying_fields(labels: Sequence[str]) -> dict[str, set[str]]:
    """The fields of each label that no other participant's label may have in that role.

    The first field in which the labels vary identifies a participant. If it is a word that repeats, as a group's name
    does, the field after it must.
    """
    fields = {label: _split_fields(label) for label in labels}
    counts = Counter(field for label_fields in fields.values() for field in set(label_fields))
    varying = {
        label: [field for field in label_fields if counts[field] < len(labels)]
        for label, label_fields in fields.items()
    }
    words = [label_fields[0] for label_fields in varying.values() if label_fields and label_fields[0].isalpha()]
    has_groups, sole_fields = (
        len(set(words)) < len(words),
        {label_fields[0] for label_fields in varying.values() if len(label_fields) == 1},
    )
    identifying = {}
    for label, (first, *others) in ((label, label_fields) for label, label_fields in varying.items() if label_fields):
        is_group = has_groups and first.isalpha() and first not in sole_fields
        identifying[label] = {others[0] if is_group else first}
        if first.isalpha() or first.isdigit():
            identifying[label].update(filter(_PARTICIPANT_FIELD.fullmatch, others))
    return identifying


def _find_participant_directory(recording: Path) -> Path | None:
    """The nearest directory with a name such as P01 or subject_7."""
    directories = recording.parents[:3]
    return next((path for path in directories if _PARTICIPANT_FIELD.fullmatch("".join(_split_fields(path.name)))), None)


def check_unambiguous(groups: dict[str, list[Path]]) -> None:
    """Refuse names under which one person may be two participants, as P01_pre and P01_post, or P1 and P01."""
    fields = _find_identifying_fields([label for label in groups if not label.startswith("sub-")])
    directories = {label: _find_participant_directory(paths[0]) for label, paths in groups.items()}
    directory_count = len(set(directories.values()))
    owners: dict[object, str] = {}
    for label, paths in groups.items():
        keys: set[object] = {_normalize_label(_TYPE_SUFFIX.sub("", label)), *fields.get(label, ())}
        names_participant = label.startswith("sub-") or any(map(_PARTICIPANT_FIELD.fullmatch, _split_fields(label)))
        if directories[label] and directory_count > 1 and not names_participant:
            keys.add(directories[label])
        # Outside BIDS, the end of a label may name a session, as in sub-01-pre or sub-01b.
        is_bids = _find_directory_label(paths[0]) or parse_entities(paths[0]).keys() - {"sub"}
        if not is_bids and (start := _LABEL_BEFORE_SESSION.match(label)):
            keys.add(_normalize_label(start[0]))
        if others := {owners.setdefault(key, label) for key in keys} - {label}:
            raise InputError(
                f"{groups[min(others)][0]} and {paths[0].name} may be one participant or two. Name the files as "
                f"sub-01_run-1, or {_PATTERN_REMEDY}: '^(?P<participant>[^_]+)' takes the name up to the first _, and "
                "'(?P<participant>.+)[.]' makes each file a participant."
            )


def _check_one_directory(label: str, paths: Sequence[Path]) -> None:
    """Refuse names under which two people may be one participant, as controls/P01 and patients/P01."""
    # The directories below the participant's own, as in sub-01/pre and sub-01/post, hold the same person.
    parts = {path: list(filter(None, map(_remove_session, path.parent.parts))) for path in paths}
    directories = {tuple(takewhile(label.__ne__, names)): path for path, names in parts.items()}
    if len(directories) > 1:
        first, second, *_ = directories.values()
        raise InputError(
            f"{first} and {second} would both count as {label}, but lie in different directories. If they are "
            f"copies, narrow eeg.data.path to one. Otherwise {_PATTERN_REMEDY}, which may match directories too."
        )


def _remove_session(directory_name: str) -> str:
    return "" if directory_name.startswith("ses-") else _remove_run_markers(directory_name)


def group_by_participant(recordings: Sequence[Path], pattern: str | None) -> dict[str, list[Path]]:
    """Each participant's recordings, in the order given."""
    groups: dict[str, list[Path]] = {}
    for path in recordings:
        groups.setdefault(_match_participant(path, pattern) if pattern else infer_participant(path), []).append(path)
    if pattern:
        return groups
    for label, paths in groups.items():
        _check_one_directory(label, paths)
    # A single file without a run marker keeps its whole stem as the name, as in p1_raw.
    stems = {label: get_stem(paths[0]) for label, paths in groups.items() if len(paths) == 1}
    names = {
        label: stem
        for label, stem in stems.items()
        if label == _TYPE_SUFFIX.sub("", stem) and not _find_bids_label(stem)
    }
    return {names.get(label, label): paths for label, paths in groups.items()}


def is_cleaned(recording: Path) -> bool:
    """Whether the name marks a derivative as the end of its pipeline, as mne-bids-pipeline's proc-clean does."""
    entities = parse_entities(recording)
    return not {entities.get("proc"), entities.get("desc")}.isdisjoint(("clean", "cleaned"))


def remove_copies(participant: str, recordings: Sequence[Path]) -> list[Path]:
    """One file for each run: of several processing stages the cleaned one, and cleaned epochs before all others."""
    cleaned_epochs = [path for path in recordings if is_cleaned(path) and get_stem(path).endswith("_epo")]
    copies: dict[Path, list[Path]] = {}
    for path in cleaned_epochs or recordings:
        copies.setdefault(path.parent / _PROCESSING_STAGE.sub("", get_stem(path)), []).append(path)
    selected = []
    for paths in copies.values():
        first, *others = [path for path in paths if is_cleaned(path)] or paths
        if others:
            raise InputError(
                f"{first} and {others[0]} are named as copies of one recording of {participant}. Narrow "
                "eeg.data.path to one with a glob. If they are different runs, name them as sub-01_run-1, sub-01_run-2."
            )
        selected.append(first)
    return selected
