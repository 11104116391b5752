"""From the values of a stimulus channel to events. Only a new code is an event; any other change of value is not."""

from collections.abc import Iterable, Set
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

MAX_STATE_COUNT = 200_000
"""A channel that changes its value more often is analogue."""
_MAX_TRANSITION_SECONDS = 0.004
_MIN_PULSE_LENGTH = 4
"""Among pulses of at least this many samples, one of a single sample is noise."""
_MIN_IDLE_SHARE = 0.1
_LOW_BYTE = 0xFF


@dataclass(frozen=True)
class TriggerStates:
    """A stimulus channel in run-length encoding: it holds `values[i]` from sample `starts[i]`."""

    starts: np.ndarray
    values: np.ndarray
    sample_count: int
    rate: float

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts, append=self.sample_count)

    def replace_values(self, values: np.ndarray) -> TriggerStates:
        """The same channel with new values, and equal neighbours merged."""
        is_change = np.diff(values, prepend=values[0] - 1) != 0
        return replace(self, starts=self.starts[is_change], values=values[is_change])

    def apply_mask(self, mask: int) -> TriggerStates:
        return self.replace_values(self.values & mask)

    def compute_share(self, value: int) -> float:
        """The share of all samples that hold `value`."""
        return self.lengths[self.values == value].sum() / self.sample_count


def find_states(blocks: Iterable[np.ndarray], rate: float) -> TriggerStates | None:
    """The states of a channel that is given in consecutive blocks of samples. None if it is analogue."""
    starts, values, sample_count = [], [], 0
    for block in blocks:
        codes = np.nan_to_num(block).round().astype(np.int64)
        changes = np.flatnonzero(np.diff(codes, prepend=codes[0] - 1))
        starts.append(sample_count + changes)
        values.append(codes[changes])
        sample_count += len(block)
        if sum(map(len, starts)) > MAX_STATE_COUNT:
            return None
    states = TriggerStates(np.concatenate(starts), np.concatenate(values), sample_count, rate)
    return states.replace_values(states.values)


def _clear_idle_bits(states: TriggerStates) -> TriggerStates:
    """Clear the bits that are always set, as unconnected inputs are.

    In the low byte they are cleared only if the channel rests at them, since held codes such as 1 and 3 share a bit.
    """
    idle = int(np.bitwise_and.reduce(states.values))
    return states.apply_mask(~(idle if states.compute_share(idle) > 0.5 else idle & ~_LOW_BYTE))


def _remove_transitions(states: TriggerStates) -> TriggerStates:
    """Give a state that is sampled while the port changes the value that follows it."""
    values, lengths = states.values, states.lengths
    before, after = np.append(0, values[:-1]), np.append(values[1:], 0)
    pulse_lengths = np.where(values != 0, lengths, 0)
    length_before, length_after = np.append(0, pulse_lengths[:-1]), np.append(pulse_lengths[1:], 0)
    is_short = (lengths == 1) | (
        (lengths <= max(2, _MAX_TRANSITION_SECONDS * states.rate))
        & (2 * lengths <= np.maximum(length_before, length_after))
    )
    is_between = (values & ~(before | after) == 0) & (before & after & ~values == 0)
    is_between |= (np.minimum(before, after) < values) & (values < np.maximum(before, after))
    is_dropout = (lengths == 1) & (before == after) & (np.minimum(length_before, length_after) > 1)
    is_transition = (is_short & is_between & (values != 0)) | is_dropout
    return states.replace_values(pd.Series(values).mask(is_transition).bfill().fillna(0).to_numpy(dtype=np.int64))


def _split_ports(states: TriggerStates, requested: Set[int]) -> list[TriggerStates]:
    """The low byte and the higher bits as two channels, if one changes during a pulse of the other."""
    low, high = states.values & _LOW_BYTE, states.values & ~_LOW_BYTE
    is_independent = any(
        ((np.diff(changing) != 0) & (np.diff(steady) == 0) & (steady[1:] != 0)).any()
        for changing, steady in ((low, high), (high, low))
    )
    if is_independent and not any(code & _LOW_BYTE and code & ~_LOW_BYTE for code in requested):
        return [states.replace_values(low), states.replace_values(high)]
    return [states]


def _decode_pulses(values: list[int], requested: Set[int]) -> list[tuple[int, int, bool]]:
    """(index of the state, code, whether it is ambiguous) for each code that starts.

    Codes that are on together, such as a stimulus and a button, are ORed. `active` holds those that make up the value.
    """
    events, active = [], list[int]()
    for index, (before, value, after) in enumerate(zip([0, *values[:-1]], values, [*values[1:], 0], strict=True)):
        follows_requested = not requested.isdisjoint(active)
        active = [code for code in active if code & value == code]
        held = sum(active)
        if not (added := value & ~held):
            continue
        is_overlay = held and value not in requested and (follows_requested or after in (held, added))
        # With no sign of two separate codes, the sum may be either a code of its own or a requested code on another.
        if held and not is_overlay and value not in requested and added in requested:
            events.append((index, added, True))
        code = added if is_overlay else value
        active = [*active, code] if is_overlay else [code]
        events.append((index, code, follows_requested and before & value in (before, value)))
    return events


def _decode_port(states: TriggerStates, requested: Set[int]) -> pd.DataFrame:
    if states.compute_share(0) >= _MIN_IDLE_SHARE:
        rows = _decode_pulses(states.values.tolist(), requested)
    else:  # each code is held until the next
        rows = [(index, code, False) for index, code in enumerate(states.values) if code]
    indices, codes, is_ambiguous = np.array(rows, dtype=np.int64).reshape(-1, 3).T
    starts, lengths = states.starts[indices], states.lengths[indices]
    usual_lengths = pd.Series(lengths).groupby(codes).transform("median").to_numpy()
    conditions = {
        "too near the start of the recording": starts == 0,
        "trigger overlaps another code": is_ambiguous == 1,
        "trigger lasts one sample": (lengths == 1)
        & (usual_lengths >= _MIN_PULSE_LENGTH)
        & (np.append(states.values, 0)[indices + 1] == 0),
    }
    reasons = np.select(list(conditions.values()), list(conditions), "")
    return pd.DataFrame({"onset": starts / states.rate, "code": codes, "reason": reasons})


def decode_triggers(states: TriggerStates, mask: int | None, requested: Set[int]) -> pd.DataFrame:
    """The events, in order: `onset` in seconds, `code`, and `reason` if the event cannot be trusted as a trial's.

    `requested` are the codes of trials. They resolve what the bits leave open, such as whether 11 after 10 is a code.
    """
    states = states.replace_values(np.abs(states.values))
    states = _remove_transitions(_clear_idle_bits(states.apply_mask(mask) if mask else states))
    events = [_decode_port(port, requested) for port in _split_ports(states, requested)]
    return pd.concat(events).sort_values("onset", kind="stable", ignore_index=True)
