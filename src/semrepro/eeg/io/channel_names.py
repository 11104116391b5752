"""What a channel's name says about it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import mne

_EOG = re.compile(r"eog|eye|canth|blink|^([hv]eo[lrud]?|[lis]o[12lr]?|[lr]oc|[lr][hv]e|h[lr]|v[ab])$")
_TRIGGER = re.compile(r"^(sti(?![a-z])|stim(?!\s*trak)|status|trig|trg|ttl|event|mark|mrk|din(?![a-z])|digi|sync|code)")
_OTHER_SENSOR = re.compile(
    r"ecg|ekg|emg|gsr|diode|photo|stim\s*trak|^(ex\s*\d|exg|erg|resp|temp|plet|pulse|spo2|eda|aux|bip|misc|acc|gyro|audio"
    r"|sound|mic(?![a-z])|light|button|counter|packet|time|battery)"
)
_NUMBERED = re.compile(r"(\D*?)[ _-]*\d+(?:[lrz][a-e]?)?")  # ANT's equidistant caps have 1Z and 2LB
_CAP_PREFIX = re.compile(r"|[a-z]|ch|chan|channel|el|elec|electrode")
_MIN_BANK_SIZE = 4
_OTHER_STANDARD_NAMES = ("cb1", "cb2", "t1", "t2", "nz")


@cache
def _load_standard_names() -> set[str]:
    return {*map(str.lower, mne.channels.make_standard_montage("colin27_1005").ch_names), *_OTHER_STANDARD_NAMES}


def _strip_affixes(name: str) -> str:
    return re.sub(r"^eeg[ _-]*|\.+$", "", name.strip().lower())


def normalize_channel_name(name: str) -> str:
    """The electrode's name in lower case, without a type or reference: "EEG Cz-CPz" and "Cz.." give "cz"."""
    name = _strip_affixes(name)
    electrode = re.split(r"[-:_ /]", name)[0]
    return electrode if electrode in _load_standard_names() else name.removesuffix("-ref")


def is_standard_name(name: str) -> bool:
    """Whether the electrode is one of the 10-05 system."""
    return normalize_channel_name(name) in _load_standard_names()


def is_eog_name(name: str) -> bool:
    return bool(_EOG.search(_strip_affixes(name)) or _EOG.search(_strip_affixes(name).partition("-")[0]))


def is_trigger_name(name: str) -> bool:
    return bool(_TRIGGER.search(_strip_affixes(name)))


def is_non_scalp_name(name: str) -> bool:
    """Whether the name overrules a type or position. Converters write EEG for every channel that they do not know."""
    return is_eog_name(name) or is_trigger_name(name) or bool(_OTHER_SENSOR.search(_strip_affixes(name)))


def find_numbered_cap(names: Sequence[str]) -> list[str]:
    """The channels of a cap that numbers its electrodes, such as E1 to E128 or A1 to D32, if that is what `names` are.

    A few numbered inputs beside more 10-05 names are not a cap. An unknown prefix is one only if nothing else can be.
    """
    banks = defaultdict(list)
    for name in names:
        if match := _NUMBERED.fullmatch(normalize_channel_name(name).partition("-")[0]) or _NUMBERED.fullmatch(
            normalize_channel_name(name)
        ):
            banks[match[1]].append(name)
    standard = set(filter(is_standard_name, names))
    prefixes = list(filter(_CAP_PREFIX.fullmatch, banks)) or ([] if standard else list(banks))
    if not prefixes:
        return []
    largest = max(prefixes, key=lambda prefix: len(banks[prefix]))
    lettered = [
        prefix for prefix in prefixes if len(prefix) == len(largest) == 1 and len(banks[prefix]) >= _MIN_BANK_SIZE
    ]
    cap = [name for prefix in dict.fromkeys([largest, *lettered]) for name in banks[prefix]]
    return cap if len(set(cap) - standard) > len(standard) or standard <= set(cap) else []
