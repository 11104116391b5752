"""Checks on the arguments of the public Python functions. Each raises an `InputError` that names the argument."""

import reprlib
from collections.abc import Sequence
from numbers import Integral, Real

from pydantic import BaseModel, ValidationError

from semrepro.errors import InputError

MAX_SEED = 2**64 - 1


def check_integer(name: str, value: object, minimum: int, maximum: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or not minimum <= int(value) <= maximum:
        raise InputError(f"{name} must be an integer from {minimum} to {maximum:,}, not {value!r}.")


def check_seed(seed: object) -> None:
    """`derive_seed` hashes the text of a seed, so 1.0 and "01" would silently differ from 1."""
    if isinstance(seed, bool) or not isinstance(seed, Integral):
        raise InputError(f"seed must be an integer, not {seed!r}.")


def check_number(name: str, value: object, minimum: float, maximum: float, *, exclusive: bool = False) -> None:
    """`exclusive` refuses the two bounds themselves."""
    is_in_range = isinstance(value, Real) and not isinstance(value, bool) and minimum <= float(value) <= maximum
    if not is_in_range or (exclusive and value in (minimum, maximum)):
        bounds = f"above {minimum:g} and below {maximum:g}" if exclusive else f"from {minimum:g} to {maximum:g}"
        raise InputError(f"{name} must be a number {bounds}, not {value!r}.")


def check_choice(name: str, value: object, choices: Sequence[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}.")


def validate_settings[Model: BaseModel](model: type[Model], **arguments: object) -> Model:
    """The settings whose fields are `arguments`."""
    try:
        return model.model_validate(arguments)
    except ValidationError as error:
        first = error.errors()[0]
        cause = first["msg"].removeprefix("Value error, ")
        name = str(first["loc"][0])
        raise InputError(f"{name}={reprlib.repr(arguments[name])} is invalid: {cause}.") from None
