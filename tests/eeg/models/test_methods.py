import re

import pytest

from semrepro.eeg.models.methods import METHODS
from semrepro.eeg.models.registry import ESTIMATORS


@pytest.mark.parametrize("model", [*ESTIMATORS, "attention_gru"])
def test_each_model_has_a_reference_for_each_citation(model):
    sentence, references = METHODS[model]
    cited = re.findall(r"(\w+)(?: et al\.| & \w+| and \w+)(?:, | \()(\d{4})", sentence)
    assert sorted(cited) == [re.match(r"(\w+),.*?\((\d{4})\)", reference).groups() for reference in references]
