"""The conversion of a model in format 1, which stored Python's module, class and attribute names, to format 2."""

import io
import json
import pickle
from typing import Any

import numpy as np
import safetensors.numpy

from semrepro.eeg.models.description import ModelDescription
from semrepro.eeg.models.header import OTHER_ESTIMATOR, OWN_ESTIMATOR, ModelHeader
from semrepro.eeg.models.inputs import InputSpec
from semrepro.eeg.preprocessing.settings import get_format_1_settings

FORMAT_1_IDENTIFIERS = {
    "semrepro.eeg.models.lda:ShrinkageLDA": "lda",
    "semrepro.eeg.models.mlp:MLP": "mlp",
    "semrepro.eeg.models.xdawn:XdawnTangentSpace": "xdawn",
    "semrepro.eeg.models.recommended:Recommended": "recommended",
    "semrepro.eeg.models.aligned:RecommendedAligned": "recommended_aligned",
    "semrepro.eeg.models.time_frequency:TimeFrequencyLDA": "time_frequency",
    "semrepro.eeg.models.regression:GradedRegressor": "regression",
    "semrepro.eeg.gru.classifier:AttentionGRUClassifier": "gru",
    "semrepro.eeg.models.own:OwnEstimator": OWN_ESTIMATOR,
}
RENAMED_KEYS = {
    "n_times": "sample_count",
    "centre": "mean_spectra",
    "temporal": "temporal_whitener",
    "share": "positive_fraction",
}


class _Format1OwnEstimator:
    """Receives the attributes of a pickled `OwnEstimator`."""


class _Format1Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        is_wrapper = FORMAT_1_IDENTIFIERS.get(f"{module}:{name}") == OWN_ESTIMATOR
        return _Format1OwnEstimator if is_wrapper else super().find_class(module, name)


def migrate_format_1(fields: dict[str, Any], content: bytes) -> tuple[ModelHeader, Any]:
    """The header and the deserialised state in format 2, from the values in model.json and the state file."""
    identifier = FORMAT_1_IDENTIFIERS.get(fields["estimator"], OTHER_ESTIMATOR)
    description = _migrate_description(fields["description"])
    if identifier == OTHER_ESTIMATOR:
        return ModelHeader(estimator=identifier, description=description), pickle.loads(content)
    if identifier == OWN_ESTIMATOR:
        state = vars(_Format1Unpickler(io.BytesIO(content)).load())
        parameters = {name: state.pop(name) for name in ("rate", "random_state")}
        state["unfitted_estimator"] = state.pop("estimator")
    else:
        parameters, state = fields["parameters"], safetensors.numpy.load(content) | fields["texts"]
    state = {RENAMED_KEYS.get(key := name.removesuffix("_"), key): value for name, value in state.items()}
    if "template" in state:
        state |= _migrate_matched_filter(state)
    if identifier == "gru":
        labels = json.loads(state.pop("labels").tobytes())
        classes, channel_count, names = labels["classes"], len(state["mean"]), labels["channels"] or None
    else:
        classes, channel_count, names = np.asarray(state.pop("classes", None)).tolist(), state.pop("n_channels"), None
    input_spec = InputSpec(channel_count=int(channel_count), channel_names=names)
    header = ModelHeader(
        estimator=identifier, parameters=parameters, classes=classes, input=input_spec, description=description
    )
    if isinstance(description, ModelDescription):
        _check_consistency(description, parameters, input_spec)
    return header, state


def _migrate_matched_filter(state: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had neither the average nor the kernel model. Their features, the second and third, get no weight."""
    channel_count, frequency_count = state["template"].shape
    unused_arrays = {
        "average": np.zeros_like(state["template"]),
        "source_maps": np.zeros((1, channel_count), np.float32),
        "spectral_gains": np.zeros((1, frequency_count), np.float32),
        "sample_indices": np.zeros(0, int),
        "sample_gains": np.zeros(0),
        "landmarks": np.zeros((0, 0)),
        "landmark_weights": np.zeros(0),
        "kernel_intercept": np.zeros(()),
    }
    return unused_arrays | {key: np.insert(state[key], 1, [0, 0]) for key in {"weights", "midpoint"} & state.keys()}


def _migrate_description(fields: dict[str, Any]) -> ModelDescription | dict[str, Any]:
    if "recipe" not in fields:
        return fields
    fields = dict(fields)
    window, recipe = fields.pop("window"), fields.pop("recipe")
    return ModelDescription(**fields, **window, preprocessing=get_format_1_settings(recipe) | recipe)


def _check_consistency(description: ModelDescription, parameters: dict[str, Any], input_spec: InputSpec) -> None:
    """The checksum of format 1 does not cover model.json, but these values were always written in agreement."""
    names, rate = description.channels, description.preprocessing.rate
    if names != sorted(names, key=str.lower) or len(names) != input_spec.channel_count:
        raise ValueError("its list of channels was edited")
    if parameters.get("rate", rate) != rate:
        raise ValueError("its rate was edited")
