"""The one error that is shown without a traceback."""

import contextlib
import sys
from collections.abc import Iterator


class InputError(ValueError):
    """A failure that the user can fix. The message names the file, the cause and the remedy."""


@contextlib.contextmanager
def exit_on_input_error() -> Iterator[None]:
    """End the process with one message for an `InputError`, or for an error of the operating system."""
    try:
        yield
    except InputError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        if error.errno is None:
            raise
        sys.exit(f"Error: {error.filename or 'writing'}: {error.strerror}. Fix that, then run the same command again.")
