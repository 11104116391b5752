"""Only a new code on a stimulus channel is an event."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from semrepro.eeg.io.triggers import decode_triggers, find_states

IDLE = [0] * 20


def decode(samples, requested, mask=None):
    """(sample, code, reason) of each requested event. The channel is read in blocks of 7 samples."""
    states = find_states(np.split(np.array(samples), range(7, len(samples), 7)), 250.0)
    events = decode_triggers(states, mask, set(requested))
    return [(round(250 * onset), code, reason) for onset, code, reason in events.to_numpy() if code in requested]


@pytest.mark.parametrize(
    ("pulse", "expected"),
    [
        pytest.param([1] + [3] * 5, [(20, 3)], id="one bit rises first"),
        pytest.param([1, 1] + [3] * 5, [(20, 3)], id="one bit rises two samples earlier"),
        pytest.param([3] * 5 + [1], [(20, 3)], id="one bit falls last"),
        pytest.param([3] * 3 + [0] + [3] * 3, [(20, 3)], id="dropout"),
        pytest.param([1] * 3 + [257] * 3 + [1] * 3, [(20, 1)], id="button in the high byte during the stimulus"),
        pytest.param([1] * 3 + [129] * 3 + [1] * 3, [(20, 1)], id="button in the low byte during the stimulus"),
        pytest.param(np.repeat([1, 129, 193, 129, 1], 3), [(20, 1)], id="two buttons"),
        pytest.param([128] * 3 + [131] * 3 + [128] * 3, [(23, 3)], id="stimulus while a button is held"),
        pytest.param([256] * 3 + [259] * 3, [(23, 3)], id="both end together"),
        pytest.param([259] * 3 + [3] * 3, [(20, 3)], id="both start together"),
        pytest.param([2] * 3 + [3] * 3, [(23, 3)], id="stimulus directly after another code"),
        pytest.param([1], [(20, 1)], id="pulse of one sample"),
        pytest.param([259] * 3, [], id="another code of 16 bits"),
    ],
)
def test_a_stimulus_gives_one_event_at_its_onset(pulse, expected):
    assert decode([*IDLE, *pulse, *IDLE], [1, 3]) == [(*event, "") for event in expected]


def test_an_ambiguous_code_is_counted_with_a_reason():
    overlap = "trigger overlaps another code"
    assert decode([*IDLE, *[3] * 5, *[1] * 5, *IDLE], [1, 3]) == [(20, 3, ""), (25, 1, overlap)]
    assert decode([*IDLE, *[128] * 5, *[131] * 5, *IDLE], [1, 3]) == [(25, 3, overlap)]
    assert decode([*IDLE, *[1] * 6] * 2 + [*IDLE, 1, 0], [1])[2] == (72, 1, "trigger lasts one sample")


def test_codes_that_are_held_until_the_next_are_all_events():
    assert decode(np.repeat([0, 1, 3, 1, 3], [2, 20, 20, 20, 20]), [1, 3]) == [
        (2, 1, ""),
        (22, 3, ""),
        (42, 1, ""),
        (62, 3, ""),
    ]


def test_the_mask_selects_the_bits_of_the_code():
    assert decode([*IDLE, *[0x41] * 3, *IDLE, *[0x83] * 3], [1, 3], mask=0x0F) == [(20, 1, ""), (43, 3, "")]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    codes=st.lists(st.integers(1, 63), min_size=1, max_size=8),
    length=st.integers(4, 8),
    idle_bits=st.sampled_from([0, 0x80, 0xFE00]),
    first_bits=st.integers(0, 63),
    button=st.tuples(st.integers(1, 200), st.integers(12, 40)),
)
def test_idle_bits_skewed_edges_and_a_button_change_no_event(codes, length, idle_bits, first_bits, button):
    onsets, samples = 30 * np.arange(1, len(codes) + 1), np.zeros(300, int)
    for onset, code in zip(onsets, codes, strict=True):
        samples[onset : onset + length] = code
        samples[onset] = code & first_bits or code
    samples[button[0] : sum(button)] |= 0x100
    events = decode(samples | idle_bits, codes)
    assert [(code, reason) for _, code, reason in events] == [(code, "") for code in codes]
    np.testing.assert_allclose([sample for sample, *_ in events], onsets, atol=1)
