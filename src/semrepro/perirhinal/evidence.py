"""What each seed says about each claim. `config/claims.yaml` states these rules in words."""

from collections.abc import Iterable, Mapping
from functools import cache, partial

import numpy as np
import pandas as pd

from semrepro.evidence import make_evidence_table
from semrepro.perirhinal import published
from semrepro.perirhinal.scores import Scores, split_experiments
from semrepro.perirhinal.settings import CONTROLS
from semrepro.stats.anova import EFFECTS

MIN_GAIN = 0.1
"""The minimum `compute_novel_gain` that counts as a rise."""
MIN_SPARED_D, MIN_SPARED_FRACTION = 0.2, 0.8
"""The minimum d of lesioned networks that counts as spared: absolute, and as a fraction of the intact networks'."""
MAX_LEFT_OUT_COUNT = 30


def compute_novel_gain(delay: Scores, layer: str, group: int = 0) -> np.ndarray:
    """(seeds,): how far the novel object's selectivity rises from the shortest delay to the longest.

    The unit is the sample's lead over it at the shortest delay: at 1, new looks as old as the sample did.
    """
    familiar, novel = (delay.compute_means(f"{layer}_{item}")[:, group] for item in ("familiar", "novel"))
    return (novel[:, -1] - novel[:, 0]) / np.abs(familiar[:, 0] - novel[:, 0])


def compute_interferer_gain(delay: Scores, layer: str) -> np.ndarray:
    """(seeds,): how far intact networks' selectivity for the interferers rises over the longest delay, in that unit."""
    familiar, novel, before, after = (
        delay.compute_means(f"{layer}_{name}")[:, 0]
        for name in ("familiar", "novel", "interferer_before", "interferer")
    )
    return (after[:, -1] - before[:, -1]) / np.abs(familiar[:, 0] - novel[:, 0])


def _is_spared_at_short_delay(delay: Scores) -> np.ndarray:
    intact, lesioned = delay.compute_means()[:, :, 0].T
    return lesioned >= np.maximum(MIN_SPARED_D, MIN_SPARED_FRACTION * intact)


def _is_interference_caudal_only(delay: Scores) -> np.ndarray:
    caudal, perirhinal = (compute_interferer_gain(delay, layer) for layer in ("caudal", "perirhinal"))
    return (caudal > MIN_GAIN) & (perirhinal <= MIN_GAIN)


def compute_published_errors(lists: Scores) -> np.ndarray:
    """(seeds, groups, lists): our mean d minus that of Cowell's program."""
    return lists.compute_means() - [
        [published.MEANS[name][group] for name in lists.conditions] for group in lists.group_names
    ]


def _is_sharpened_by_encoding(scores: Scores) -> np.ndarray:
    sharper = [
        ~(scores.selectivity[f"{layer}_familiar"] <= scores.selectivity[f"{layer}_before"])  # a missing layer passes
        for layer in ("caudal", "perirhinal")
    ]
    return np.all(sharper, axis=(0, 2, 3))


def _has_false_memory(delay: Scores) -> np.ndarray:
    familiar, novel = (delay.compute_means(f"caudal_{item}")[:, 1] for item in ("familiar", "novel"))
    more_than_forgetting = novel[:, -1] - novel[:, 0] > familiar[:, 0] - familiar[:, -1]
    return (compute_novel_gain(delay, "caudal", group=1) > MIN_GAIN) & more_than_forgetting


def _requires_conjunctions(experiments: Mapping[str, Scores]) -> np.ndarray:
    seeds = slice(min(len(experiments[name].d) for name in CONTROLS))
    holds = []
    for name, original in CONTROLS.items():
        control, model = experiments[name], experiments[original]
        holds.append(
            model.has_growing_deficit[seeds] & (control.deficit_growth[seeds] < model.deficit_growth[seeds] / 2)
        )
    return np.all(holds, axis=0)


def compute_measures(experiments: Mapping[str, Scores]) -> dict[str, np.ndarray]:
    """Each measure of the model, with one value per seed."""
    delay, difficulty, sessions = (experiments[name] for name in ("delay", "difficulty", "repetition"))
    measures = {
        "delay_deficit": delay.has_growing_deficit,
        "lesioned_good_at_short_delay": _is_spared_at_short_delay(delay),
        "difficulty_deficit": difficulty.has_growing_deficit,
        "difficulty_effects": np.all(
            [difficulty.get_effect(name, "p_corrected") < published.MAX_P for name in EFFECTS], axis=0
        ),
        "encoding_sharpens": _is_sharpened_by_encoding(difficulty),
        "caudal_novel_selectivity_rises": compute_novel_gain(delay, "caudal") > MIN_GAIN,
        "perirhinal_novel_stays_flat": np.abs(compute_novel_gain(delay, "perirhinal")) <= MIN_GAIN,
        "interferers_not_sharpened": _is_interference_caudal_only(delay),
        "conjunctions_needed": _requires_conjunctions(experiments),
        "list_length_deficit": experiments["list_length"].has_growing_deficit,
        "matches_cowell": np.abs(compute_published_errors(experiments["cowell"])).max(axis=(1, 2))
        <= published.MEAN_TOLERANCE,
        "false_memory": _has_false_memory(delay),
        "repeated_items_abolish_advantage": sessions.has_growing_deficit
        & (sessions.deficit[:, 0] < sessions.deficit[:, 1] / 4),
    }
    if len(difficulty.groups) == 2 * published.NETWORK_COUNT:
        for measure, effect in zip(("f_group", "f_difficulty", "f_interaction"), EFFECTS, strict=True):
            measures[measure] = difficulty.get_effect(effect, "F")
    return measures


def make_variation_evidence(
    main_rows: pd.DataFrame, variations: Iterable[tuple[str, str, str, pd.DataFrame | None]]
) -> pd.DataFrame:
    """Every measure under each variation, which is its `parameter, value, readout` and the rows that it simulated.

    An experiment that a variation did not simulate is taken from `main_rows`.
    """
    get_unchanged = cache(partial(split_experiments, main_rows))
    tables = [make_evidence_table({}, "paper")]
    for parameter, value, readout, rows in variations:
        experiments = get_unchanged(readout) | ({} if rows is None else split_experiments(rows, readout))
        tables.append(make_evidence_table(compute_measures(experiments), "paper", parameter, value))
    return pd.concat(tables, ignore_index=True)


def make_animal_evidence(cells: pd.DataFrame, robustness: bool) -> pd.DataFrame:
    """The deficit in the user's animals. No setting of the model bears on it, so robustness leaves out one animal.

    In a large study, only those that are furthest from their group are left out in turn.
    """
    animals = Scores.from_animals(cells)
    if len(animals.conditions) == 1:  # no deficit can grow
        return make_evidence_table({}, "user")
    tables = [make_evidence_table({"rat_deficit": animals.has_growing_deficit}, "user")]
    change = pd.Series(animals.d[0, :, -1] - animals.d[0, :, 0])
    outliers = (change - change.groupby(animals.groups).transform("mean")).abs().nlargest(MAX_LEFT_OUT_COUNT)
    subjects = cells["subject"].unique()
    for subject in subjects[sorted(outliers.index)] if robustness else ():
        others = Scores.from_animals(cells[cells["subject"] != subject])
        tables.append(
            make_evidence_table({"rat_deficit": others.has_growing_deficit}, "user", "animal_left_out", subject)
        )
    return pd.concat(tables, ignore_index=True)
