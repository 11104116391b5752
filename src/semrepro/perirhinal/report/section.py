"""The perirhinal study's part of the report. Every result in it is computed from the tables."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from semrepro.perirhinal import evidence, published
from semrepro.perirhinal.experiments import ExperimentRunner
from semrepro.perirhinal.fit.result import Fit
from semrepro.perirhinal.report import figures, methods, user_data
from semrepro.perirhinal.report.summaries import (
    describe_anova,
    describe_deficit,
    describe_error_bars,
    format_d,
    make_means_table,
)
from semrepro.perirhinal.scores import Scores
from semrepro.perirhinal.settings import (
    CONTROLS,
    LIST_COUNT,
    PARTIAL_LESIONS,
    SESSION_DELAY,
    SESSION_TRIAL_COUNT,
    ExperimentSettings,
)
from semrepro.perirhinal.snapshots import Snapshot, record_snapshots
from semrepro.report.section import Section, make_image_panel
from semrepro.report.verdicts import NOT_REPRODUCED, REPRODUCED, decide_pattern
from semrepro.stats.apa import ALPHA
from semrepro.text import format_count, format_seed_share

Experiments = Mapping[str, Scores]
Measures = Mapping[str, np.ndarray]


def write_section(
    section: Section,
    settings: ExperimentSettings,
    seed: int,
    experiments: Experiments,
    notes: list[str],
    fit: Fit | None = None,
) -> None:
    """`seed` is the config's, and `notes` are those on the behaviour table. The user's results come first."""
    measures = evidence.compute_measures(experiments)
    if "behaviour" in experiments:
        user_data.set_animal_conclusion(section, experiments["behaviour"], fit)
        user_data.add_animals(section, experiments, notes)
    elif "own" in experiments:
        user_data.set_stimulus_conclusion(section, experiments)
    else:
        _set_conclusion(section, experiments, measures)
    if fit:
        user_data.add_fit(section, experiments["behaviour"], fit)
    if "own" in experiments:
        user_data.add_stimuli(section, experiments)
    section.add_heading("The model")
    for paragraph in methods.describe_model(settings):
        section.add_paragraph(paragraph)
    _add_deficits(section, experiments)
    if settings.lesion_fractions:
        _add_partial_lesions(section, experiments, settings.lesion_fractions)
    if "f_group" in measures:
        _add_published_f(section, experiments["difficulty"])
    encoding, tests = record_snapshots(ExperimentRunner(seed, settings))
    _add_mechanism(section, experiments, measures, encoding)
    _add_slider(section, tests)
    _add_control(section, experiments, measures)
    _add_predictions(section, experiments, measures)
    _add_published_means(section, experiments["cowell"], measures)
    section.add_heading("Differences from Cowell et al.")
    section.add_bullets(methods.list_differences(settings, has_animals="behaviour" in experiments))
    section.add_copyable(methods.describe_methods(settings), "Methods")


def _set_conclusion(section: Section, experiments: Experiments, measures: Measures) -> None:
    def describe(name: str, factor: str) -> str:
        first, *_, last = map(format_d, experiments[name].deficit.mean(axis=0))
        verbs = {REPRODUCED: "grows", NOT_REPRODUCED: "does not grow significantly"}
        verb = verbs.get(decide_pattern(measures[f"{name}_deficit"]).verdict, "grows only in some seeds")
        return f"{verb} with {factor} (from {first} to {last})"

    is_cause = decide_pattern(measures["conjunctions_needed"]).verdict == REPRODUCED
    section.set_conclusion(
        f"A perirhinal lesion's deficit in recognition {describe('delay', 'delay')} and "
        f"{describe('difficulty', 'the similarity of objects')}"
        f"{'; both effects need conjunctive representations' if is_cause else ''}."
    )
    figure = figures.plot_key_result(experiments, ["delay", "difficulty"])
    section.set_key_figure("summary", figure, "Recognition over a delay, and of similar objects.")


def _add_deficits(section: Section, experiments: Experiments) -> None:
    delay, difficulty = experiments["delay"], experiments["difficulty"]
    section.add_heading("Delay and perceptual difficulty")
    ends = (f"after {format_count(int(delay.conditions[end]), 'interfering object')}" for end in (0, -1))
    section.add_paragraph(
        f"The lesion's deficit, intact minus lesioned d, {describe_deficit(delay, *ends)}. It grows, with a "
        f"significant interaction (corrected p < {ALPHA}), in {format_seed_share(delay.has_growing_deficit)}. "
        "Without any delay, the deficit "
        f"{describe_deficit(difficulty, 'when the two objects share no feature', 'when they share three')}. It grows "
        f"significantly in {format_seed_share(difficulty.has_growing_deficit)}."
    )
    titles = {"delay": "1. Recognition over a delay", "difficulty": "2. Recognition of similar objects"}
    caption = f"The two simulations of Cowell et al., in intact and lesioned networks. {describe_error_bars(delay)}"
    section.add_figure("discrimination", figures.plot_discrimination(experiments, titles), caption)
    for name in titles:
        section.add_table(make_means_table(experiments[name], name), f"Mean d by {name}.", collapsed=True)
    for name in titles:
        anova = describe_anova(experiments[name], name.capitalize())
        section.add_copyable(anova, f"ANOVA of the {name} experiment, first seed")


def _add_partial_lesions(section: Section, experiments: Experiments, fractions: list[float]) -> None:
    section.add_heading("Partial lesions")
    section.add_paragraph(
        "A partial lesion removes a contiguous share of an intact network's perirhinal units, and moves its score by "
        "that share towards its caudal layer's d. This is our extension; Cowell et al. model only a complete lesion."
    )
    caption = f"Recognition by the share of perirhinal units removed. {describe_error_bars(experiments['delay'])}"
    section.add_figure("partial_lesions", figures.plot_partial_lesions(experiments, fractions), caption)
    for name, original in PARTIAL_LESIONS.items():
        means = figures.collect_lesion_means(experiments[original], experiments[name], fractions)
        table = {f"{100 * fraction:g}%": list(map(format_d, d.mean(axis=0))) for fraction, d in means.items()}
        frame = pd.DataFrame({figures.FACTORS[original]: experiments[name].conditions, **table})
        section.add_table(frame, f"Mean d by {original} and share of units removed.", collapsed=True)


def _add_published_f(section: Section, difficulty: Scores) -> None:
    section.add_heading("The published F values")
    section.add_paragraph(
        "Each published F comes from one run of the difficulty experiment. Here it is compared with "
        f"{format_count(len(difficulty.d), 'run')} with the same degrees of freedom."
    )
    caption = "The three F values of the difficulty ANOVA over seeds. The dashed lines are the published values."
    section.add_figure("published_f", figures.plot_published_f(difficulty), caption)
    rows = []
    for name, (effect, value) in zip(("Group", "Difficulty", "Interaction"), published.F_VALUES.items(), strict=True):
        ratios = difficulty.get_effect(effect, "F")
        median, low, high = (f"{quantile:,.1f}" for quantile in np.percentile(ratios, [50, 10, 90]))
        rows.append((name, f"{value:,g}", median, f"{low} to {high}", format_seed_share(ratios < value)))
    columns = ["Effect", "Published F", "Our median", "Our central 80%", "Below the published F"]
    section.add_table(pd.DataFrame(rows, columns=columns), "Published and reproduced F.")


def _add_mechanism(section: Section, experiments: Experiments, measures: Measures, encoding: list[Snapshot]) -> None:
    delay, immediate = experiments["delay"], experiments["difficulty"]

    def compute_gain(layer: str) -> float:
        after, before = (immediate.compute_means(f"{layer}_{stage}")[:, 0].mean() for stage in ("familiar", "before"))
        return after / before

    def describe_change(measure: str) -> str:
        first, *_, last = delay.compute_means(measure)[:, 0].mean(axis=0)
        return f"from {1000 * first:.3g} to {1000 * last:.3g}"

    section.add_heading("The mechanism")
    section.add_paragraph(
        f"Encoding multiplies the selectivity for the sample by {compute_gain('caudal'):.1f} in the caudal layer and "
        f"by {compute_gain('perirhinal'):.1f} in the perirhinal layer. It rises in every layer of every network in "
        f"{format_seed_share(measures['encoding_sharpens'])}."
    )
    caption = (
        "The first intact network's response to the sample, before and after encoding. Selectivity is in thousandths."
    )
    section.add_figure("encoding", figures.plot_encoding(encoding), caption)
    section.add_paragraph(
        "Cowell et al. argue that interfering objects share their features with the novel object but hardly ever its "
        "whole conjunction, so that only the caudal layer comes to treat it as familiar. From the shortest delay to "
        f"the longest, the selectivity for the novel object goes {describe_change('caudal_novel')} thousandths in the "
        f"caudal layer, and {describe_change('perirhinal_novel')} in the perirhinal layer. For the sample it goes "
        f"{describe_change('caudal_familiar')} and {describe_change('perirhinal_familiar')}."
    )
    caudal, perirhinal = (evidence.compute_interferer_gain(delay, layer).mean() for layer in ("caudal", "perirhinal"))
    section.add_paragraph(
        f"Over the longest delay, the selectivity for the interfering objects themselves changes by {caudal:+.0%} of "
        f"the sample's initial lead in the caudal layer, and by {perirhinal:+.0%} in the perirhinal layer. Only the "
        f"caudal layer sharpens them in {format_seed_share(measures['interferers_not_sharpened'])}."
    )
    caption = "Selectivity in intact networks. A layer discriminates the objects where its two lines differ."
    section.add_figure("mechanism", figures.plot_mechanism(delay), f"{caption} {describe_error_bars(delay)}")


def _add_slider(section: Section, tests: Mapping[int, list[Snapshot]]) -> None:
    peaks = np.array([snapshot.peaks for pair in tests.values() for snapshot in pair])
    names = ["Feature 1", "Feature 2", "Feature 3", "Feature 4", "Perirhinal"]
    frames = {
        format_count(delay, "interfering object"): [
            make_image_panel(f"{name}, {role}: {1000 * selectivity:.2f}", peak, 0, peaks.max())
            for role, snapshot in zip(("sample", "novel"), pair, strict=True)
            for name, peak, selectivity in zip(names, snapshot.peaks, snapshot.selectivity, strict=True)
        ]
        for delay, pair in tests.items()
    }
    side = peaks.shape[-1]
    caption = (
        "The first intact network's four caudal grids, one per feature, and its perirhinal grid respond to the sample "
        f"and to the novel object. Each image is the activation of the {side} × {side} units around the winner, and "
        "its number is the selectivity in thousandths. A bright peak means that the input is familiar to the grid."
    )
    section.add_slider("Delay", frames.items(), caption)


def _add_control(section: Section, experiments: Experiments, measures: Measures) -> None:
    section.add_heading("Are conjunctions the cause?")
    growth = {name: format_d(experiments[name].deficit_growth.mean()) for pair in CONTROLS.items() for name in pair}
    section.add_paragraph(
        "An intact network has an extra layer as well as conjunctions. In this control it keeps the layer, which now "
        "receives single features as the caudal layer does. Over the delays, the deficit then changes by "
        f"{growth['delay_control']}, against {growth['delay']} with conjunctions. Over difficulty, it changes by "
        f"{growth['difficulty_control']}, against {growth['difficulty']}. Both deficits are present with conjunctions "
        f"and less than half as large without them in {format_seed_share(measures['conjunctions_needed'])}."
    )
    caption = "The intact networks' advantage, by the input of their perirhinal layer."
    error_bars = describe_error_bars(experiments["delay"])
    section.add_figure("control", figures.plot_control(experiments), f"{caption} {error_bars}")


def _add_predictions(section: Section, experiments: Experiments, measures: Measures) -> None:
    delay, lengths, sessions = (experiments[name] for name in ("delay", "list_length", "repetition"))
    familiar, novel = (delay.compute_means(f"caudal_{role}")[:, 1].mean(axis=0) for role in ("familiar", "novel"))
    repetitions = ("when two objects alternate as the sample", "when every trial has new ones")
    section.add_heading("Later predictions of the same model")
    section.add_bullets(
        [
            "False memory (McTighe et al., 2010): from the shortest delay to the longest, lesioned networks' "
            f"selectivity changes by {novel[-1] / novel[0] - 1:+.0%} for the novel object and by "
            f"{familiar[-1] / familiar[0] - 1:+.0%} for the sample. The novel object gains more familiarity than the "
            f"sample loses in {format_seed_share(measures['false_memory'])}.",
            "List length: the deficit "
            f"{describe_deficit(lengths, *(f'for lists of {n}' for n in lengths.conditions))}. "
            f"It grows significantly in {format_seed_share(lengths.has_growing_deficit)}.",
            "Repeated against trial-unique objects (Cowell et al., 2006): the deficit "
            f"{describe_deficit(sessions, *repetitions)}. Repetition cuts it to under a quarter in "
            f"{format_seed_share(measures['repeated_items_abolish_advantage'])}.",
        ]
    )
    titles = {"list_length": "List length", "repetition": "Repeated or trial-unique objects"}
    caption = (
        f"On the left, all objects of a list are encoded before any is tested, with {LIST_COUNT} lists of each length. "
        f"On the right, a session has {SESSION_TRIAL_COUNT} trials with {SESSION_DELAY} interfering objects each, "
        f"between which the weights are not restored ({format_count(len(sessions.d), 'seed')})."
    )
    intervals = " Bars are 95% intervals of the mean over seeds." if len(lengths.d) > 1 else ""
    section.add_figure("predictions", figures.plot_discrimination(experiments, titles), caption + intervals)


def _add_published_means(section: Section, lists: Scores, measures: Measures) -> None:
    errors, tolerance = np.abs(evidence.compute_published_errors(lists).mean(axis=0)), published.MEAN_TOLERANCE
    section.add_paragraph(
        f"R. A. Cowell saved her own program's results for {len(lists.conditions)} lists of 1 or 6 pairs. On the same "
        f"lists, {(errors <= tolerance).sum()} of our {errors.size} group means lie within {tolerance} of hers, and "
        f"the largest difference is {errors.max():.3f}. Taking one seed at a time, all {errors.size} lie that close "
        f"in {format_seed_share(measures['matches_cowell'])}."
    )
    caption = f"Our mean d over {format_count(len(lists.d), 'seed')} against Cowell's, for each list and group."
    section.add_figure("cowell", figures.plot_published_means(lists), caption)
    table = {"List": lists.conditions}
    for group, means in zip(lists.group_names, lists.compute_means().mean(axis=0), strict=True):
        table[f"{group.capitalize()}, hers"] = [f"{published.MEANS[name][group]:.3f}" for name in lists.conditions]
        table[f"{group.capitalize()}, ours"] = [f"{value:.3f}" for value in means]
    section.add_table(pd.DataFrame(table), "Mean d for Cowell's lists.", collapsed=True)
