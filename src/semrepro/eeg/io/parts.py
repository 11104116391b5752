"""The files that hold the parts of one recording: signals, markers and later splits."""

import os
import re
from pathlib import Path

from semrepro.errors import InputError

_POINTER_PREFIXES = (b"/annex/objects/", b"version https://git-lfs")
_FIF_TAIL_BYTE_COUNT = 4096


def check_content(path: Path) -> Path:
    """Return `path`, or raise InputError if it is missing, empty, unreadable or a pointer to remote content."""
    if not path.is_file() and not path.is_symlink():
        raise InputError(f"{path} is missing. Restore it, or correct the path.")
    prefix = b""
    if path.is_file():
        try:
            with path.open("rb") as file:
                prefix = file.read(32)
        except OSError as error:
            raise InputError(f"{path} cannot be opened: {error.strerror}. Check its permissions.") from error
    if not path.is_file() or prefix.startswith(_POINTER_PREFIXES):
        raise InputError(
            f"{path} is a link to content that is not downloaded (git-annex, DataLad or Git LFS). "
            "Run `datalad get`, `git annex get` or `git lfs pull` in the dataset."
        )
    if not prefix:
        raise InputError(f"{path} is empty. Copy or download it again.")
    return path


def read_brainvision_header(header: Path) -> dict[str, str]:
    """The entries of a .vhdr by lower-case key, decoded as Latin-1. Of a repeated key, the first is kept."""
    entries = re.findall(r"(?m)^(\w+)[ \t]*=[ \t]*([^\r\n]*)", header.read_text(encoding="latin-1"))
    return {key.lower(): value.strip(" \t") for key, value in reversed(entries)}


def find_brainvision_parts(header: Path) -> dict[str, Path]:
    """The "datafile" and, if there is one, the "markerfile" of a .vhdr."""
    entries, parts = read_brainvision_header(header), {}
    for key in filter(entries.get, ("datafile", "markerfile")):
        encoded = entries[key].encode("latin-1").replace(b"\\", b"/")
        # The codepage is UTF-8 or ANSI, and $b stands for the header's stem.
        names = [
            name.replace("$b", header.stem) for name in (os.fsdecode(encoded), encoded.decode("cp1252", "replace"))
        ]
        # Renaming the three files leaves the old names in the header.
        paths = [header.parent / name for name in (*names, header.stem + Path(names[0]).suffix)]
        if (path := next(filter(os.path.lexists, paths), None)) is None:
            raise InputError(
                f"{header} names {encoded.decode(errors='replace')}, which is missing. Put it beside the header, or "
                "correct the DataFile and MarkerFile lines."
            )
        parts[key] = path
    return parts


def _find_eeglab_parts(header: Path) -> list[Path]:
    # A renamed .set still names its old .fdt, which then has no .set of its own.
    signal_files = sorted(header.parent.glob("*.fdt"))
    return [file for file in signal_files if file.stem == header.stem or not os.path.lexists(file.with_suffix(".set"))]


def _get_split_path(first: Path, index: int) -> Path:
    bids_name = first.name.replace("_split-01_", f"_split-{index + 1:02}_")
    return first.with_name(bids_name if bids_name != first.name else f"{first.stem}-{index}.fif")


def _find_fif_splits(first: Path) -> list[Path]:
    """A split FIF file ends with the name of the next one."""
    parts = [first]
    while True:
        following = _get_split_path(first, len(parts))
        with check_content(parts[-1]).open("rb") as file:
            file.seek(max(0, parts[-1].stat().st_size - _FIF_TAIL_BYTE_COUNT))
            if os.fsencode(following.name) not in file.read():
                return parts[1:]
        parts.append(following)


def is_later_split(path: Path) -> bool:
    """Whether `path` continues another FIF file, with which MNE reads it."""
    names = re.sub(r"-\d+\.fif$", ".fif", path.name), re.sub(r"_split-\d+_(?=.*\.fif$)", "_split-01_", path.name)
    firsts = [path.with_name(name) for name in names if name != path.name]
    return any(first.exists() and path in _find_fif_splits(first) for first in firsts)


def list_parts(recording: Path) -> list[Path]:
    """The other files that hold the recording's signals and markers. All are checked to have content."""
    match check_content(recording).suffix.lower():
        case ".vhdr":
            parts = list(find_brainvision_parts(recording).values())
        case ".set":
            parts = _find_eeglab_parts(recording)
        case ".fif":
            parts = _find_fif_splits(recording)
        case _:
            parts = []
    return list(map(check_content, parts))
