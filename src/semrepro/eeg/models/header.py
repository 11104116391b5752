"""The content of model.json in the current format."""

import hashlib
import json
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Discriminator, JsonValue, Tag

from semrepro.eeg.models.description import ModelDescription
from semrepro.eeg.models.inputs import InputSpec

OWN_ESTIMATOR, OTHER_ESTIMATOR = "own", "pickle"
"""Identifiers of a user's classifier inside `OwnEstimator`, and of any other object. Both are pickled."""


def _get_description_tag(value: Any) -> str:
    is_free = isinstance(value, dict) and not {"model", "channels", "preprocessing"} <= value.keys()
    return "free" if is_free else "typed"


Description = Annotated[
    Annotated[ModelDescription, Tag("typed")] | Annotated[dict[str, JsonValue], Tag("free")],
    Discriminator(_get_description_tag),
]
"""`semrepro run` writes a ModelDescription. A model that is saved from Python may have any JSON values instead."""


class ModelHeader(BaseModel, frozen=True, extra="forbid"):
    """All of a saved model but its fitted arrays."""

    format_version: Literal[2] = 2
    estimator: str
    """A key of `registry.ESTIMATORS`, OWN_ESTIMATOR or OTHER_ESTIMATOR."""
    parameters: dict[str, JsonValue] = {}
    classes: list[JsonValue] | None = None
    input: InputSpec | None = None
    description: Description


def compute_checksum(fields: dict[str, JsonValue], state: bytes) -> str:
    """SHA-256 of the header's values, whatever their layout in the file, followed by the state file."""
    return hashlib.sha256(json.dumps(fields, sort_keys=True).encode() + state).hexdigest()
