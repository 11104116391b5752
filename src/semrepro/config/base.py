"""What every study's typed settings are built from."""

from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator
from pydantic.fields import FieldInfo


class Settings(BaseModel):
    """A section of the config. The docstring under each field is its documentation."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
        validate_default=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
    )

    @model_validator(mode="before")
    @classmethod
    def _reject_unknown_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                matches = get_close_matches(str(key).lower(), cls.model_fields, n=1)
                hint = (
                    f"Did you mean '{matches[0]}'?" if matches else f"The keys here are {', '.join(cls.model_fields)}."
                )
                raise ValueError(f"unknown key '{key}'. {hint}")
        return values


def get_section_model(field: FieldInfo) -> type[Settings] | None:
    """The settings that a field holds, if it is a section rather than a value."""
    return type(field.default) if isinstance(field.default, Settings) else None


UserPath = Path
"""A path or glob. The loader makes it absolute, from the directory of the file that set it."""
