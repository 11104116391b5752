"""Finding the sidecar files that describe a recording, by the inheritance rule of BIDS.

MNE-BIDS has the same rule, but importing it takes seconds, and this module is used while the workflow is parsed.
"""

import os
import re
from pathlib import Path

SIDECAR_SUFFIXES = ("events.tsv", "channels.tsv", "electrodes.tsv", "coordsystem.json", "eeg.json")


def get_stem(recording: Path) -> str:
    """The file's name without its extension, which may be .fif.gz."""
    return Path(recording.stem).stem if recording.suffix.lower() == ".gz" else recording.stem


def parse_entities(path: Path) -> dict[str, str]:
    """The BIDS key-value pairs in a file's name, such as {"sub": "01", "task": "N400"}."""
    return dict(re.findall(r"(?:^|_)([a-z]+)-([^_]+)", re.sub(r"-(epo|raw)$", "", get_stem(path))))


def _find_bids_root(recording: Path) -> Path | None:
    """The directory above the recording's `sub-<label>` directory, if it lies in one."""
    participant = f"sub-{parse_entities(recording).get('sub')}"
    return next((directory.parent for directory in recording.parents[:3] if directory.name == participant), None)


def _find_inherited(recording: Path, root: Path, suffix: str) -> Path | None:
    """The nearest, then the most specific, file whose entities the recording shares."""
    entities = parse_entities(recording)
    for directory in recording.parents[: len(recording.relative_to(root).parts)]:
        applicable = [
            path
            for path in sorted(directory.glob(f"*{suffix}", case_sensitive=False))
            if re.fullmatch(rf"([a-z]+-[^_]+_)*(?i:{suffix})", path.name)
            and all(entities.get(key) == value for key, value in parse_entities(path).items() if key != "space")
        ]
        if applicable:
            return max(applicable, key=lambda path: len(parse_entities(path)))
    return None


def _find_by_prefix(recording: Path, suffix: str) -> Path | None:
    """The file beside the recording that shares the longest start of its name: P01_run1_events.tsv, P01_events.tsv."""
    stem = get_stem(recording)
    prefixes = ["", *(f"{stem[: match.start()]}_" for match in re.finditer(r"[-_. ]|$", stem))]
    # Listing the directory for every recording would take quadratic time, so the usual letter cases are tried.
    spellings = (suffix, suffix.capitalize(), suffix.upper())
    paths = (recording.with_name(prefix + spelling) for prefix in reversed(prefixes) for spelling in spellings)
    return next(filter(os.path.lexists, paths), None)


def find_sidecar(recording: Path, suffix: str) -> Path | None:
    """The file ending in `suffix`, such as "events.tsv", that applies to the recording."""
    beside = _find_by_prefix(recording, suffix)
    if beside and parse_entities(beside) == parse_entities(recording):
        return beside
    root = _find_bids_root(recording)
    return (root and _find_inherited(recording, root, suffix)) or beside
