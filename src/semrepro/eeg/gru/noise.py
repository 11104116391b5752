"""The constants of the counter-based Gaussian noise, which both backends compute and neither stores.

For a copy's uint32 key and a sample's counter (time · channels + channel), bits = hash(key ^ hash(counter)). Bit 31 is
the sign. The low 24 bits, made odd, give a two-sided tail probability p = m · 2^−(e + 1) with 1 ≤ m < 2. Then
−log₂ p = e + (2 − m) · LOGARITHM(m), and |z| = QUANTILE(√(−log₂ p)), with an error below 0.001.
"""

import math
from collections.abc import Callable
from statistics import NormalDist

import numpy as np


def _fit_polynomial(function: Callable[[float], float], degree: int, low: float, high: float) -> tuple[float, ...]:
    fit = np.polynomial.Chebyshev.interpolate(np.vectorize(function), degree, (low, high))
    return tuple(fit.convert(kind=np.polynomial.Polynomial).coef.tolist())


HASH_ROUNDS = ((16, 0x7FEB352D), (15, 0x846CA68B), (16, 1))
"""Wellons' "lowbias32": each round is bits = (bits ^ bits >> shift) · factor."""
# With the factor 2 − m outside the fit, −log₂ p stays positive as p approaches 1.
LOGARITHM = _fit_polynomial(lambda mantissa: (1 - math.log2(mantissa)) / (2 - mantissa), 4, 1, 2)
QUANTILE = _fit_polynomial(lambda root: -NormalDist().inv_cdf(2 ** -(root**2) / 2), 9, 0, math.sqrt(24))
