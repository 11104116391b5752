"""The kernels for hardware that this machine may lack: the other vector width."""

import io
import os
import subprocess
import sys

import numpy as np
import pandas as pd

SEARCH = """
import numpy as np
from semrepro.eeg.gru.search import SearchFold, search_grid
from semrepro.eeg.gru.settings import Hyperparameters, TrainingSettings

X = np.random.default_rng(0).normal(size=(45, 2, 3))
X[::4, :, 2:] = np.nan
fold = SearchFold(np.arange(5), np.arange(5, 45), 3)
settings = TrainingSettings(attention, learning_rate=0.1, device=device)
curves = search_grid(X, np.arange(45) % 2, [fold], [Hyperparameters(3, 0, 0), Hyperparameters(6, 7, 0.1)], settings, 1)
"""
OTHER_WIDTH = "from semrepro.simd import compilation; compilation.HAS_AVX512 = not compilation.HAS_AVX512"


def assert_same_search(setup, attention, device, **variables):
    """A fresh process, after `setup`, gives the curves of this one's CPU."""
    namespace = {"attention": attention, "device": "cpu"}
    exec(SEARCH, namespace)
    code = f"{setup}\nattention, device = {attention}, {device!r}\n{SEARCH}\nprint(curves.to_csv(index=False))"
    output = subprocess.check_output([sys.executable, "-c", code], env=os.environ | variables)
    np.testing.assert_allclose(pd.read_csv(io.BytesIO(output)), namespace["curves"], atol=1e-5)


def test_both_vector_widths_give_the_same_curves():
    assert_same_search(OTHER_WIDTH, True, "cpu")
