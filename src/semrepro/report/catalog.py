"""The typed form of config/claims.yaml: each study's claims, and the rule that decides each."""

from pathlib import Path
from typing import Any, Literal, Self

import yaml
from pydantic import Field, TypeAdapter, ValidationError, field_validator, model_validator

from semrepro.config.base import Settings
from semrepro.errors import InputError

type DataKind = Literal["paper", "simulated", "user"]


class Claim(Settings):
    """One claim or published number."""

    name: str
    title: str
    """A few words that make sense alone."""
    statement: str
    rule: Literal["pattern", "number", "difference", "untestable"]
    measure: str = ""
    """The measure of the study's evidence that the rule reads."""
    rare: str = ""
    """For a pattern: a second measure, which must hold in under half of the seeds."""
    published: str = ""
    """What the source says. A number is given as printed, because its digits set the precision."""
    source: Literal["paper", "beyond"] = "paper"
    kind: Literal["independent", "calibration", "implied", "unasserted"] = "independent"
    """Only an independent claim can count in the headline."""
    note: str = ""
    """Why the claim is not independent, or which unstated choice it rests on."""
    requires: str = ""
    """An earlier claim of the study. While that is not reproduced, this one is inconclusive."""
    reason: str = ""
    """Why the claim cannot be tested: always if it is untestable, else when the run lacks its measure."""
    untestable_on: dict[DataKind, str] = Field(default={})
    """The kinds of data that cannot test the claim, each with the reason."""

    @model_validator(mode="after")
    def _check_fields(self) -> Self:
        if self.rule == "number":
            float(self.published)
        if not (self.reason if self.rule == "untestable" else self.measure):
            raise ValueError(f"'{self.name}' needs a measure or, if it is untestable, a reason")
        if self.kind != "independent" and not self.note:
            raise ValueError(f"'{self.name}' needs a note that says why its kind is {self.kind}")
        return self


class Source(Settings):
    """A study's source, as the page names it."""

    title: str
    user_title: str = ""
    """Replaces `title` on a user's data, which need not be about the source's topic."""
    source: str
    citation: str = ""
    """The short form of `source`."""
    unstated: dict[str, str] = Field(default={})
    """The robustness parameters that the source leaves unstated, each with its label."""


class StudyClaims(Source):
    """The claims of one source."""

    controls: dict[str, str] = Field(default={})
    """The difference measures that must lie above zero, each with the sentence that reports its failure."""
    claims: list[Claim]
    """A mapping by name in the file. As a list, they keep their order in a job's parameters."""

    @field_validator("claims", mode="before")
    @classmethod
    def _convert_mapping(cls, claims: Any) -> Any:
        if not isinstance(claims, dict):
            return claims
        return [{"name": name} | fields if isinstance(fields, dict) else fields for name, fields in claims.items()]

    @model_validator(mode="after")
    def _check_requirements(self) -> Self:
        for index, claim in enumerate(self.claims):
            if claim.requires and claim.requires not in [earlier.name for earlier in self.claims[:index]]:
                raise ValueError(f"'{claim.name}' requires '{claim.requires}', which is not an earlier claim")
        return self


def read_catalog(path: Path) -> dict[str, StudyClaims]:
    """Each study's claims, in the file's order."""
    try:
        # The base loader leaves scalars as text, so 62.50 keeps its last digit.
        return TypeAdapter(dict[str, StudyClaims]).validate_python(yaml.load(path.read_bytes(), yaml.BaseLoader))
    except yaml.YAMLError as error:
        raise InputError(f"{path}: is not valid YAML. Fix the error.\n{error}") from None
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
