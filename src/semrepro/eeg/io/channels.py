"""Which of a recording's channels are scalp EEG, EOG and references."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from semrepro.eeg.io.channel_names import (
    find_numbered_cap,
    is_eog_name,
    is_non_scalp_name,
    is_standard_name,
    normalize_channel_name,
)
from semrepro.eeg.io.recording import Recording
from semrepro.eeg.io.tables import read_sidecar
from semrepro.eeg.preprocessing.settings import PreprocessingSettings
from semrepro.errors import InputError
from semrepro.io.tables import is_missing
from semrepro.text import format_list

_EOG_TYPES = ("eog", "heog", "veog")
_EAR_NAMES = ("a1", "a2", "m1", "m2")


@dataclass
class Channels:
    """A recording's channels by role, spelt as in its file."""

    scalp: list[str]
    reference: list[str]
    eog: list[str]
    marked_bad: list[str]
    non_scalp: list[str]
    """Typed as EEG, but with no evidence of lying on the scalp, or with evidence against it."""
    declared_reference: str | None
    """The EEGReference of the eeg.json."""
    declared_units: dict[str, str]
    """The units of the channels.tsv."""


def _match_rows(path: Path, names: list[str]) -> dict[str, dict[str, str]]:
    """The rows of a channels.tsv by channel: matched by name or, where it spells names another way, by order."""
    table = read_sidecar(path)
    rows = table.mask(table.map(is_missing), "").assign(name=table["name"]).to_dict("records")
    listed = [next(iter(match_channels(names, [row["name"]])), row["name"]) for row in rows]
    unlisted, unknown = set(names) - set(listed), set(listed) - set(names)
    if len(listed) == len(names) and all(
        name == listed_name or (name in unlisted and listed_name in unknown)
        for name, listed_name in zip(names, listed, strict=True)
    ):
        return dict(zip(names, rows, strict=True))
    for name, row in zip(listed, rows, strict=True):
        is_relevant = row.get("status", "").lower() == "bad" or row.get("type", "").lower() not in ("", "eeg", "trig")
        if unlisted and name in unknown and is_relevant:
            raise InputError(
                f"{path} describes a channel '{name}' that the recording lacks, and omits "
                f"{format_list(sorted(unlisted), 8)}. Name the channels as the recording does."
            )
    return {name: row for name, row in zip(listed, rows, strict=True) if name not in unknown}


def read_channel_rows(recording: Recording) -> dict[str, dict[str, str]]:
    """Each channel's `type`, `status` and `units` from the channels.tsv, "" where it gives none."""
    names, path = recording.signals.ch_names, recording.find_sidecar("channels.tsv")
    rows = _match_rows(path, names) if path else {}
    return {
        name: {key: rows.get(name, {}).get(key, "").lower() for key in ("type", "status", "units")} for name in names
    }


def match_channels(names: Sequence[str], requested: Sequence[str]) -> list[str]:
    """The `names` that `requested` spells in any letter case or, failing that, without affixes such as "EEG "."""
    spellings, matches = {name.lower(): name for name in names}, []
    for request in requested:
        if request.lower() in spellings:
            matches.append(spellings[request.lower()])
        else:
            matches += [name for name in names if normalize_channel_name(name) == normalize_channel_name(request)]
    return list(dict.fromkeys(matches))


def _find_reference(recording: Recording, settings: PreprocessingSettings, bads: set[str]) -> list[str]:
    names, requested = recording.signals.ch_names, settings.reference if isinstance(settings.reference, list) else []
    for request in requested:
        # The online reference may be absent, since it is zero by definition.
        if not match_channels([*names, settings.online_reference or ""], [request]):
            raise InputError(
                f"{recording.name} has no channel '{request}' to use as the reference (found: "
                f"{format_list(names, 70)}). Correct eeg.preprocess.reference or, if the recording is referenced to "
                "it, set eeg.preprocess.online_reference."
            )
    reference = match_channels(names, requested)
    if bad_references := [name for name in reference if name in bads]:
        raise InputError(
            f"{recording.name} marks the reference channel {bad_references[0]} as bad. Choose another "
            "eeg.preprocess.reference, or list the participant in eeg.data.exclude_participants."
        )
    return reference


def _find_located_channels(recording: Recording) -> set[str]:
    """The channels with a position in the file or in the electrodes.tsv."""
    located = {
        channel["ch_name"] for channel in recording.signals.info["chs"] if np.nan_to_num(channel["loc"][:3]).any()
    }
    if path := recording.find_sidecar("electrodes.tsv"):
        rows = read_sidecar(path).to_dict("records")
        listed = [row["name"] for row in rows if any(row.get(axis, "").strip("0.") for axis in "xyz")]
        located.update(match_channels(recording.signals.ch_names, listed))
    return located


def _find_scalp_channels(recording: Recording, typed_eeg: list[str], declared: set[str]) -> set[str]:
    """The channels for which there is evidence: a declared type, a standard or a cap's name, or a position."""
    candidates = [name for name in typed_eeg if not is_non_scalp_name(name)]
    scalp = {name for name in candidates if name in declared or is_standard_name(name)}
    if scalp != set(candidates):
        scalp |= set(find_numbered_cap(candidates)) | (_find_located_channels(recording) & set(candidates))
    if any(normalize_channel_name(name) not in _EAR_NAMES for name in scalp):
        return scalp
    # FIF files and EDF's labels state a type too, but it is so often a default that it counts only as a last resort.
    is_fif = recording.path is None or ".fif" in recording.path.name.lower()
    return scalp | {name for name in candidates if is_fif or name.upper().startswith("EEG ")}


def _is_eog(name: str, channel_type: str) -> bool:
    """Converters type EOG as EEG or MISC. Other ocular names of type MISC may be an eye tracker's, not in volts."""
    if channel_type == "misc":
        return "eog" in name.lower()
    return channel_type in _EOG_TYPES or (channel_type == "eeg" and is_eog_name(name))


def _read_declared_reference(recording: Recording) -> str | None:
    if not (path := recording.find_sidecar("eeg.json")):
        return None
    try:
        reference = json.loads(path.read_text(encoding="utf-8-sig", errors="replace")).get("EEGReference")
    except (ValueError, AttributeError) as error:
        raise InputError(f"{path} is not a JSON object ({error}). Correct or remove it.") from error
    return reference if isinstance(reference, str) else None


def select_channels(recording: Recording, settings: PreprocessingSettings) -> Channels:
    """Assign roles to a recording's channels. A channels.tsv overrides the file's type wherever it gives one."""
    names = recording.signals.ch_names
    duplicate, count = Counter(map(str.lower, names)).most_common(1)[0]
    if count > 1:
        raise InputError(f"{recording.name} has two channels called {duplicate}, apart from letter case. Rename one.")
    rows = read_channel_rows(recording)
    types = {
        name: rows[name]["type"] or file_type
        for name, file_type in zip(names, recording.signals.get_channel_types(), strict=True)
    }
    bads = {*recording.signals.info["bads"], *(name for name in names if rows[name]["status"] == "bad")}
    reference = _find_reference(recording, settings, bads)
    unused = {*match_channels(names, settings.exclude_channels), *reference}

    typed_eeg = [name for name in names if types[name] == "eeg"]
    on_scalp = _find_scalp_channels(recording, typed_eeg, {name for name in names if rows[name]["type"]})
    on_scalp.update(match_channels(names, settings.scalp_channels))
    scalp = [name for name in names if name in on_scalp - unused]
    if not scalp:
        raise InputError(
            f"{recording.name} has no channel that is known to be scalp EEG and is not excluded (found: "
            f"{format_list(names)}). List them in eeg.data.scalp_channels, or type them as EEG in a channels.tsv."
        )
    others = [name for name in names if name not in on_scalp]
    # An EOG channel in `exclude_channels` still serves the ocular correction, since no decoder reads it.
    eog = [name for name in others if _is_eog(name, types[name])]
    return Channels(
        scalp=scalp,
        reference=reference,
        eog=[name for name in eog if name not in bads and name not in reference],
        marked_bad=[name for name in scalp if name in bads],
        non_scalp=[name for name in others if types[name] == "eeg" and name not in unused],
        declared_reference=_read_declared_reference(recording),
        declared_units={name: rows[name]["units"] for name in names},
    )
