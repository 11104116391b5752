"""A methods text for a paper, from the resolved settings."""

from collections.abc import Iterable
from importlib.metadata import version
from platform import python_version

from semrepro.eeg.models.methods import METHODS
from semrepro.eeg.models.registry import REGRESSION
from semrepro.eeg.preprocessing.settings import PreprocessingSettings
from semrepro.eeg.report.analyses import describe_analyses
from semrepro.eeg.report.controls import describe_controls
from semrepro.eeg.report.inputs import ReportInputs
from semrepro.eeg.report.preprocessing import describe_preprocessing
from semrepro.eeg.settings import GRU_MODELS
from semrepro.report.section import Section
from semrepro.stats.apa import format_number
from semrepro.text import format_count, format_series

REFERENCES = {
    "Gramfort et al., 2013": "Gramfort, A., et al. (2013). MEG and EEG data analysis with MNE-Python. Frontiers in "
    "Neuroscience, 7, 267.",
    "Haufe et al., 2014": "Haufe, S., et al. (2014). On the interpretation of weight vectors of linear models in "
    "multivariate neuroimaging. NeuroImage, 87, 96–110.",
    "Hyvärinen, 1999": "Hyvärinen, A. (1999). Fast and robust fixed-point algorithms for independent component "
    "analysis. IEEE Transactions on Neural Networks, 10(3), 626–634.",
    "King & Dehaene, 2014": "King, J.-R., & Dehaene, S. (2014). Characterizing the dynamics of mental representations: "
    "The temporal generalization method. Trends in Cognitive Sciences, 18(4), 203–210.",
    "Maris & Oostenveld, 2007": "Maris, E., & Oostenveld, R. (2007). Nonparametric statistical testing of EEG- and "
    "MEG-data. Journal of Neuroscience Methods, 164(1), 177–190.",
    "Pedregosa et al., 2011": "Pedregosa, F., et al. (2011). Scikit-learn: Machine learning in Python. Journal of "
    "Machine Learning Research, 12, 2825–2830.",
}
"""By citation. The decoders' references are in `METHODS`."""
MODEL_LIBRARIES = {"eegnet": "torch", "attention_gru": "numba", "gru": "numba"}


def add_methods(section: Section, inputs: ReportInputs) -> None:
    """Add the methods and their references, ready to paste."""
    preprocessing = PreprocessingSettings.from_config(inputs.settings.data, inputs.settings.preprocess)
    paragraphs = {
        "Data and preprocessing": [_describe_data(inputs), describe_preprocessing(inputs.cohort, preprocessing)],
        "Decoders": [_describe_models(inputs), _describe_windows(inputs)],
        "Evaluation": [_describe_splits(inputs), _describe_statistics(inputs), describe_controls(inputs)],
        "Further analyses": [describe_analyses(inputs)],
        "Software": [_describe_software(inputs)],
    }
    text = "\n\n".join(f"{title}. {' '.join(parts)}".strip() for title, parts in paragraphs.items() if any(parts))
    references = {entry for model in _list_models(inputs) if model in METHODS for entry in METHODS[model].references}
    references |= {reference for citation, reference in REFERENCES.items() if citation in text}
    section.add_heading("Methods")
    section.add_copyable(text, "Methods")
    section.add_copyable("\n".join(sorted(references)), "References")


def _list_models(inputs: ReportInputs) -> list[str]:
    return [*inputs.settings.models, *([REGRESSION] if inputs.settings.data.target else [])]


def _format_range(counts: Iterable[int]) -> str:
    """As in "8" or "8 to 9"."""
    values = sorted(set(counts))
    return f"{values[0]} to {values[-1]}" if len(values) > 1 else str(values[0])


def _format_grid(values: Iterable[float]) -> str:
    return ", ".join(f"{value:g}" for value in values)


def _describe_data(inputs: ReportInputs) -> str:
    if inputs.simulated:
        effect = inputs.settings.simulation.effect
        return f"EEG was simulated for {len(inputs.cohort)} participants, with an N400-like effect of {effect:g} µV."
    trial_count = sum(len(trials.label) for trials in inputs.cohort)
    selection = (
        f" Trials were selected by the condition {inputs.settings.data.query}." if inputs.settings.data.query else ""
    )
    return (
        f"After preprocessing, {trial_count:,} trials of {len(inputs.cohort)} participants were classified as "
        f"{' or '.join(inputs.condition_names)}.{selection}"
    )


def _describe_windows(inputs: ReportInputs) -> str:
    data, names, sentences = inputs.settings.data, inputs.window_names, []
    if data.terminal:
        origin = "the onset of the terminal phrase" if data.terminal_onset else "the event"
        start, end = (format_number(1000 * seconds, 0) for seconds in data.terminal)
        sentences.append(
            f"Each model was fitted to the {names['whole']}, and separately to the {names['terminal']}, from {start} "
            f"to {end} ms relative to {origin}."
        )
    if data.duration:
        sentences.append("Samples after a sentence's end were masked.")
    return " ".join(sentences)


def _describe_models(inputs: ReportInputs) -> str:
    sentences = [
        METHODS[model].sentence if model in METHODS else f"The estimator {model} was fitted to the amplitudes."
        for model in _list_models(inputs)
    ]
    if GRU_MODELS.keys() & inputs.settings.models:
        sentences.append(_describe_search(inputs))
    return " ".join(sentences)


def _describe_search(inputs: ReportInputs) -> str:
    settings, grid = inputs.settings, inputs.settings.grid
    return (
        f"GRUs were trained with a learning rate of {settings.learning_rate:g} and a batch size of "
        f"{settings.batch_size}. The number of hidden units ({_format_grid(grid.hidden)}), the number of copies of "
        f"each training trial with Gaussian noise of {settings.noise:g} SD ({_format_grid(grid.augmentation)}) and the "
        f"L2 penalty ({_format_grid(grid.l2)}) were selected by validation accuracy, and the training length (at most "
        f"{format_count(settings.epochs, 'epoch')}) by validation loss, in "
        f"{_format_range(len(fold.validation) for fold in inputs.description.folds)} inner folds of the training "
        "participants; networks whose weights had collapsed to zero ranked last."
    )


def _describe_splits(inputs: ReportInputs) -> str:
    folds, figure_count = inputs.description.folds, len(inputs.description.figure_participants)
    training = _format_range(len(fold.training) for fold in folds)
    if not inputs.cross_validated:
        text = f"Models were trained on {training} participants and tested on {inputs.judged_count} others"
        return text + (f"; {figure_count} more corresponded to the original test set." if figure_count else ".")
    if len(folds) == inputs.judged_count:
        return "Models were evaluated by leave-one-participant-out cross-validation."
    return (
        f"Models were evaluated by {len(folds)}-fold cross-validation over participants ({training} training "
        "participants per fold), so that each participant was tested once."
    )


def _describe_statistics(inputs: ReportInputs) -> str:
    sentences = [
        "Standardisation, spatial filters and model selection used training participants only. The area under the "
        "ROC curve (AUC) and balanced accuracy were computed within each test participant."
    ]
    if inputs.judged_count > 1:
        sentences.append(
            "They are given as means with 95% t intervals, and were tested against chance by one-sided sign-flip "
            f"permutation tests over participants. The {inputs.get_run_name(inputs.primary_model, 'whole')} was the "
            "primary model, and the tests of any other were corrected by Holm's method."
        )
    if inputs.cross_validated:
        sentences.append(
            "Because the folds share training data, the squared standard error of the intervals was multiplied by "
            "2(n − 1)/(n − 2) for n participants, and the permutation tests divided t by √2."
        )
    return " ".join(sentences)


def _describe_software(inputs: ReportInputs) -> str:
    libraries = ["NumPy", "SciPy", *sorted({MODEL_LIBRARIES.get(model, "") for model in inputs.settings.models} - {""})]
    return (
        f"The analysis used semrepro {version('semrepro')} with seed {inputs.description.seed}, on Python "
        f"{python_version()} with MNE-Python {version('mne')} (Gramfort et al., 2013), scikit-learn "
        f"{version('scikit-learn')} (Pedregosa et al., 2011), "
        f"{format_series(f'{library} {version(library)}' for library in libraries)}."
    )
