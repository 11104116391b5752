import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

benchmark = SimpleNamespace(runpy.run_path(Path(__file__).parents[2] / "benchmarks" / "null_cohorts.py"))


@pytest.mark.parametrize("fold_count", [5, 10])
def test_cross_validated_noise_is_rarely_significant(fold_count):
    scores = benchmark.cross_validate(np.random.default_rng(1), 1000, 10, fold_count)
    corrected, uncorrected = (benchmark.measure_error_rates(scores, flag) for flag in (True, False))
    assert corrected["reproduced"] <= 3.5 < uncorrected["reproduced"]
    for coverage in ("accuracy covered", "AUC covered"):
        assert corrected[coverage] >= 93 > uncorrected[coverage]
    assert benchmark.measure_anova_rate(scores[0], True) <= 7 < benchmark.measure_anova_rate(scores[0], False)
