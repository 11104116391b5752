"""Exact results for the linear network."""

import numpy as np

from semrepro.dementia.dataset import FeatureDataset


def compute_minimum_errors(dataset: FeatureDataset, hidden: int) -> np.ndarray:
    """(hidden + 1,): the minimum total error in percent with `hidden`, …, 0 neurons (Eckart–Young)."""
    residuals = np.cumsum(dataset.modes[0][::-1] ** 2)[::-1]
    return 100 * np.pad(residuals, (0, hidden + 1))[hidden::-1] / residuals[0]


def compute_best_fit_errors(dataset: FeatureDataset, hidden: int) -> np.ndarray:
    """(hidden + 1, levels): each level's error in percent in the approximations of `compute_minimum_errors`."""
    by_mode = (dataset.modes[1].T @ dataset.targets) ** 2 @ dataset.level_membership
    residuals = np.cumsum(_average_tied_modes(dataset, by_mode)[::-1], axis=0)[::-1]
    return 100 * np.pad(residuals, ((0, hidden + 1), (0, 0)))[hidden::-1] / dataset.level_totals


def compute_retained_fractions(dataset: FeatureDataset, hidden: int) -> np.ndarray:
    """(modes,): the fraction of each mode that the best fit with `hidden` neurons retains."""
    strengths = dataset.modes[0]
    return _average_tied_modes(dataset, (np.arange(len(strengths)) < hidden) & (strengths > 0))


def _average_tied_modes(dataset: FeatureDataset, values: np.ndarray) -> np.ndarray:
    """Modes of equal strength are interchangeable, so each gets their mean of `values` (modes, …)."""
    strengths = dataset.modes[0]
    groups = np.cumsum(np.diff(strengths, prepend=strengths[0]) < -1e-6 * strengths[0])
    return np.array([values[groups == group].mean(axis=0) for group in range(groups[-1] + 1)])[groups]


def compute_total_errors(dataset: FeatureDataset, errors: np.ndarray) -> np.ndarray:
    """The error over all features, in percent, from `errors` (…, levels)."""
    return errors @ dataset.level_totals / dataset.level_totals.sum()


def compute_saxe_trajectory(strengths: np.ndarray, start: float, times: np.ndarray) -> np.ndarray:
    """(times, modes): a(t) = s / (1 + (s / a₀ − 1) e^(−2st)), with t = rate × epochs (Saxe et al., 2019)."""
    return strengths / (1 + (strengths / start - 1) * np.exp(-2 * np.outer(times, strengths)))
