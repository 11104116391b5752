"""From the fits' outcomes to the study's tables and its evidence."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from semrepro.eeg.evaluation import confounds
from semrepro.eeg.evaluation.attention import compute_attention_curves
from semrepro.eeg.evaluation.evidence import compute_control_measures, compute_measures, estimate_measure_variances
from semrepro.eeg.evaluation.item_variance import compute_influences, estimate_item_variance
from semrepro.eeg.evaluation.outcome import Attention, Outcome, concatenate_outcomes
from semrepro.eeg.evaluation.scores import compute_correlations, compute_scores
from semrepro.eeg.evaluation.selection import HYPERPARAMETERS, tabulate_inner_fits, tabulate_mean_curves
from semrepro.eeg.evaluation.statistics import Inference
from semrepro.evidence import make_evidence_table
from semrepro.io.frames import write_csv

NamedTables = Iterator[tuple[str, pd.DataFrame]]
RUN = ["model", "window"]
VARIATION = ["parameter", "value"]
CURVE_PARAMETERS = ["effect", "training_participants"]
FIT_COLUMNS = [
    *(*RUN, "outer", "inner", *HYPERPARAMETERS),
    *("steps", "validation_accuracy", "validation_loss", "epoch", "chosen"),
]


@dataclass(frozen=True)
class StatisticsSettings(Inference):
    """What the tables depend on, other than the fits."""

    data: str
    """simulated or user."""
    judged: list[str]
    """The test participants on whom statistics and claims rest."""
    primary_model: str
    terminal: tuple[float, float] | None
    effect: float | None
    """The simulated effect of the main run in µV, if there is a curve over effects."""


def make_tables(
    settings: StatisticsSettings, outcomes: Sequence[Outcome], controls: pd.DataFrame, curves: Sequence[pd.DataFrame]
) -> dict[str, pd.DataFrame]:
    """The result tables by name, and the table `evidence`. `outcomes` holds that of each fit job."""
    outcome = concatenate_outcomes(part for part in outcomes if "probability" in part.predictions)
    regression = concatenate_outcomes(part for part in outcomes if "estimate" in part.predictions)
    all_items = outcome.select("unseen_items", [False])
    judged = all_items.select("participant", settings.judged)
    main = judged.select("parameter", [""])
    tables = dict(_make_score_tables(settings, all_items.select("parameter", [""]).predictions))
    tables |= _make_search_tables(curves)
    if main.attention:
        tables["attention"] = _average_attention(settings, main.attention)
    if settings.effect is not None:
        tables |= _make_effect_tables(settings, main, judged.select("parameter", ["effect"]))
    if len(sizes := judged.select("parameter", ["training_participants"]).predictions):
        tables["training_sizes"] = _make_curve(settings, sizes.astype({"value": int}), "training_participants")
    if len(regression.predictions):
        tables |= _make_regression_tables(settings, regression.predictions)
    controls = controls[controls.participant.isin(settings.judged)]
    return tables | dict(_make_verdict_tables(settings, outcome.select("participant", settings.judged), controls))


def list_item_notices(tables: Mapping[str, pd.DataFrame]) -> list[str]:
    """A sentence for the user if items are known but could not be held out."""
    if "item" not in tables["predictions"] or "unseen_items" in set(tables["controls"].control):
        return []
    return [
        "A class has fewer than two items, so the models could not be tested on unseen items: "
        "they may recognise the stimulus instead of the class."
    ]


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write a result table. Probabilities keep every digit, or confident ones would tie at 1 and change the AUC."""
    write_csv(table.astype({"probability": str} if "probability" in table else {}), path)


def _sort_trials(predictions: pd.DataFrame) -> pd.DataFrame:
    """Sorted by participant and trial within each run, whichever fold tested them."""
    ordered = predictions.assign(run=predictions.groupby(RUN, sort=False).ngroup())
    return ordered.sort_values(["run", "participant", "trial"]).drop(columns=["run", *VARIATION, "unseen_items"])


def _make_score_tables(settings: StatisticsSettings, predictions: pd.DataFrame) -> NamedTables:
    predictions = _sort_trials(predictions)
    scores = compute_scores(predictions, RUN).assign(judged=lambda table: table.participant.isin(settings.judged))
    judged = scores[scores.judged]
    yield "predictions", predictions
    yield "scores", scores
    yield "summary", settings.summarise_scores(judged, settings.primary_model)
    yield "comparisons", settings.compare_models(judged)
    yield "anova", settings.compute_attention_anova(judged)


def _make_search_tables(curves: Sequence[pd.DataFrame]) -> NamedTables:
    if not curves:
        yield "fits", pd.DataFrame(columns=FIT_COLUMNS)
        return
    searches = pd.concat(curves, ignore_index=True).groupby([*RUN, "outer"], sort=False)
    for name, tabulate in (("fits", tabulate_inner_fits), ("validation", tabulate_mean_curves)):
        yield name, searches.apply(tabulate).droplevel(-1).reset_index()


def _average_attention(settings: Inference, attention: Attention) -> pd.DataFrame:
    by = ["label", "time"]
    return settings.compute_means(compute_attention_curves(attention), by, "weight").sort_values(by)


def _make_curve(settings: Inference, predictions: pd.DataFrame, parameter: str) -> pd.DataFrame:
    """Balanced accuracy against the numeric column `value`, which is renamed to `parameter`."""
    scores = compute_scores(predictions, [*RUN, "value"]).sort_values("value", kind="stable")
    return settings.compute_means(scores, ["value", *RUN], "balanced_accuracy").rename(columns={"value": parameter})


def _make_effect_tables(settings: StatisticsSettings, main: Outcome, varied: Outcome) -> NamedTables:
    by_effect = {float(value): varied.select("value", [value]) for value in varied.predictions.value.unique()}
    # At the configured effect only the GRUs were fitted again. The other models' point is their main fit.
    configured = by_effect.get(settings.effect or 0, varied.select("value", []))
    reused = main.select("model", list(set(varied.predictions.model) - set(configured.predictions.model)))
    by_effect = dict(sorted((by_effect | {settings.effect or 0: concatenate_outcomes([configured, reused])}).items()))
    predictions = pd.concat([part.predictions.assign(value=effect) for effect, part in by_effect.items()])
    yield "detectability", _make_curve(settings, predictions.reset_index(drop=True), "effect")
    if strongest := by_effect[max(by_effect)].attention:
        measures = pd.concat(
            make_evidence_table(compute_measures(part, settings.terminal), settings.data).assign(effect=effect)
            for effect, part in by_effect.items()
        )
        yield "detectability_measures", settings.compute_means(measures, ["effect", "measure"], "x")
        yield "detectability_attention", _average_attention(settings, strongest).assign(effect=max(by_effect))


def _make_regression_tables(settings: StatisticsSettings, estimates: pd.DataFrame) -> NamedTables:
    estimates = _sort_trials(estimates).drop(columns="model")
    scores = compute_correlations(estimates).assign(judged=lambda table: table.participant.isin(settings.judged))
    yield "regression_estimates", estimates
    yield "regression_scores", scores
    yield "regression", settings.summarise_correlations(scores[scores.judged])


def _make_verdict_tables(settings: StatisticsSettings, outcome: Outcome, controls: pd.DataFrame) -> NamedTables:
    """The controls and the evidence. They rest on unseen items, in each outer fold that could hold items out."""
    decisive = outcome.select("unseen_items", [True])
    others = list(set(settings.judged) - set(decisive.predictions.participant))
    decisive = concatenate_outcomes([decisive, outcome.select("participant", others)])
    main = decisive.select("parameter", [""]).predictions
    unseen = main[main.unseen_items]
    variances = {
        run: estimate_item_variance(compute_influences(rows, "auc")) for run, rows in unseen.groupby(RUN, sort=False)
    }

    def get_variances(table: pd.DataFrame) -> list[float]:
        return [variances.get(run, 0.0) for run in zip(table.model, table.window, strict=True)]

    scores = confounds.compute_control_scores(controls, unseen)
    scores["item_variance"] = (scores.control == "unseen_items") * get_variances(scores)
    summary = settings.summarise_auc(scores, confounds.KEYS)
    # Where the order of blocks is counterbalanced, it determines each participant's labels and still explains nothing.
    order_is_confounded = (summary.low[summary.control == "trial_order"] > 0.5).any()
    adjusted = confounds.compute_adjusted_scores(main, controls[(controls.control == "ocular") | order_is_confounded])

    tables = []
    for parameter, value in decisive.predictions[VARIATION].drop_duplicates().itertuples(index=False):
        if parameter not in CURVE_PARAMETERS:
            part = decisive.select("parameter", [parameter]).select("value", [value])
            measures = compute_measures(part, settings.terminal) | (
                {} if parameter else compute_control_measures(adjusted)
            )
            tables.append(make_evidence_table(measures, settings.data, parameter, value))
    evidence = pd.concat(tables, ignore_index=True).assign(cross_validated=settings.cross_validated)
    # The variations test the same items as the main run.
    evidence["item_variance"] = evidence.measure.map(estimate_measure_variances(unseen)).astype(float).fillna(0)
    yield "controls", summary
    yield "adjusted_scores", settings.summarise_auc(adjusted.assign(item_variance=get_variances), confounds.KEYS)
    yield "evidence", evidence
    yield "measures", settings.compute_means(evidence, [*VARIATION, "measure"], "x")
