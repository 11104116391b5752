"""Saved models: a directory with model.json and one file of fitted state, which loads without running any code."""

import hashlib
import json
import pickle
import pkgutil
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from semrepro.arguments import validate_settings
from semrepro.eeg.models.base import TrialEstimator
from semrepro.eeg.models.description import ModelDescription
from semrepro.eeg.models.header import OTHER_ESTIMATOR, OWN_ESTIMATOR, Description, ModelHeader, compute_checksum
from semrepro.eeg.models.inputs import InputSpec
from semrepro.eeg.models.migration import FORMAT_1_IDENTIFIERS, migrate_format_1
from semrepro.eeg.models.own import OwnEstimator
from semrepro.eeg.models.registry import ESTIMATORS
from semrepro.errors import InputError

_REMEDY = "Copy the model's whole directory again, or train it again with `semrepro run`."


class UnpicklableModelError(InputError):
    """A user's own estimator cannot be saved. It can still be scored."""


def save_model(estimator: BaseEstimator, description: Description, directory: str | PathLike[str]) -> None:
    """Store a fitted estimator, and the `description` of how its input is prepared."""
    identifier = _get_identifier(estimator)
    header = validate_settings(ModelHeader, estimator=identifier, description=description)
    if identifier == OTHER_ESTIMATOR:
        content = _pickle_state(estimator)
    else:
        check_is_fitted(estimator, "input_spec_")
        state, parameters = estimator.get_state(), estimator.get_params(deep=False)
        if identifier == OWN_ESTIMATOR:
            content = _pickle_state(state | {"unfitted_estimator": parameters.pop("estimator")})
        else:
            content = safetensors.numpy.save({key: np.array(value, order="C") for key, value in state.items()})
        header = ModelHeader(
            estimator=identifier,
            parameters={name: np.asarray(value).tolist() for name, value in parameters.items()},
            classes=np.asarray(getattr(estimator, "classes_", None)).tolist(),
            input=estimator.input_spec_,
            description=header.description,
        )
    fields = header.model_dump(mode="json")
    fields["sha256"] = compute_checksum(fields, content)
    Path(directory).mkdir(parents=True, exist_ok=True)
    _get_state_path(directory, identifier).write_bytes(content)
    Path(directory, "model.json").write_text(json.dumps(fields, indent=2) + "\n", encoding="utf-8")


def load_model(directory: str | PathLike[str], *, trust: bool = False) -> tuple[BaseEstimator, Description]:
    """The estimator and description that `save_model` stored. Only `trust` opens a user's own, pickled estimator.

    Given MNE Epochs, an estimator that `semrepro run` saved applies the preprocessing of its training data to them.
    """
    header_path = Path(directory, "model.json")
    fields = _read_fields(header_path)
    identifier, checksum, is_format_1 = fields["estimator"], fields.pop("sha256"), fields["format_version"] == 1
    if is_format_1:
        identifier = FORMAT_1_IDENTIFIERS.get(identifier, OTHER_ESTIMATOR)
    state_path = _get_state_path(directory, identifier)
    content = state_path.read_bytes() if state_path.is_file() else b""
    if checksum != (hashlib.sha256(content).hexdigest() if is_format_1 else compute_checksum(fields, content)):
        raise InputError(f"{header_path} was edited, or {state_path} is missing, truncated or changed.\n{_REMEDY}")
    if (is_pickled := state_path.suffix == ".pickle") and not trust:
        raise InputError(
            f"{state_path} holds an estimator that is not part of semrepro, and loading it can run any code.\n"
            "If you made this model or trust whoever did, add --trust (in Python, trust=True)."
        )
    try:
        if is_format_1:
            header, state = migrate_format_1(fields, content)
        else:
            header = ModelHeader.model_validate(fields)
            state = pickle.loads(content) if is_pickled else safetensors.numpy.load(content)
        return _restore_estimator(header, state), header.description
    except (ImportError, AttributeError) as error:
        raise InputError(
            f"{state_path} needs code that cannot be imported: {error}.\n"
            "Install it, or put its directory in PYTHONPATH."
        ) from error
    except (KeyError, TypeError, ValueError, safetensors.SafetensorError) as error:
        raise InputError(f"{header_path} describes no model that this semrepro knows ({error}).\n{_REMEDY}") from error


def _get_identifier(estimator: BaseEstimator) -> str:
    if type(estimator) is OwnEstimator:
        return OWN_ESTIMATOR
    path = f"{type(estimator).__module__}:{type(estimator).__qualname__}"
    return next((identifier for identifier in ESTIMATORS if ESTIMATORS[identifier] == path), OTHER_ESTIMATOR)


def _get_state_path(directory: str | PathLike[str], identifier: str) -> Path:
    return Path(directory, "model.pickle" if identifier in (OWN_ESTIMATOR, OTHER_ESTIMATOR) else "model.safetensors")


def _pickle_state(state: Any) -> bytes:
    try:
        return pickle.dumps(state)
    except Exception as error:  # An object's own __reduce__ may raise any type; torch's raises RuntimeError.
        cause = str(error).partition("\n")[0].partition(". ")[0].rstrip(".")
        raise UnpicklableModelError(f"The estimator is not saved, because it cannot be pickled: {cause}.") from error


def _read_fields(path: Path) -> dict[str, Any]:
    if (note := path.with_name("not-saved.txt")).is_file():
        raise InputError(f"{path.parent} holds no model: {note.read_text(encoding='utf-8').strip()}")
    if not path.is_file():
        raise InputError(f"{path} does not exist. Name a model's directory, such as results/eeg/models/lda-whole.")
    try:
        fields = json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is truncated or not JSON: {error}.\n{_REMEDY}") from error
    match fields:
        case {"format_version": version} if version not in (1, 2):
            raise InputError(
                f"{path} has format version {version!r}, but this semrepro reads versions 1 and 2.\n"
                "Use the semrepro that saved it, or train the model again with `semrepro run`."
            )
        case {"format_version": _, "estimator": str(), "sha256": str(), "description": dict()}:
            return fields
    raise InputError(f"{path} does not describe a model of semrepro.\n{_REMEDY}")


def _restore_estimator(header: ModelHeader, state: Any) -> BaseEstimator:
    if header.estimator == OTHER_ESTIMATOR:
        return state
    estimator: TrialEstimator
    if header.estimator == OWN_ESTIMATOR:
        estimator = OwnEstimator(state["unfitted_estimator"]).set_params(**header.parameters)
    else:
        estimator = pkgutil.resolve_name(ESTIMATORS[header.estimator])(**header.parameters)
        state = {key: array if array.ndim else array.item() for key, array in state.items()}
    estimator.input_spec_ = InputSpec.model_validate(header.input)
    if header.classes is not None:
        estimator.classes_ = np.array(header.classes)
    if isinstance(header.description, ModelDescription):
        estimator.set_description(header.description)
    return estimator.set_state(state)
