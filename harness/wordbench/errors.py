"""The errors whose messages are meant for users, and are shown without a traceback."""

import difflib
from collections.abc import Iterable
from importlib.util import find_spec


class WordbenchError(Exception):
    """The base of every error that wordbench raises on purpose."""


class InputError(WordbenchError, ValueError):
    """A wrong call or a bad file. The message names the option, or the file and line."""


class TrainingError(WordbenchError):
    """Training gave no model."""


class DivergenceError(TrainingError):
    """The weights blew up."""


class InputWarning(UserWarning):
    """A file was read, but something in it was repaired or passed over."""


def require(module: str, extra: str) -> None:
    """Refuse to go on without an optional library."""
    if find_spec(module) is None:
        raise InputError(
            f"{module} is not installed. In wordbench's folder: pip install '.[{extra}]'"
        )


def suggest(name: str, known: Iterable[str]) -> str:
    """Return a sentence with the nearest known name, or with all of them."""
    choices = sorted(known)
    if nearest := difflib.get_close_matches(name.lower(), choices, n=1):
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose from: {', '.join(choices)}." if choices else "There are none."


def describe(error: BaseException) -> str:
    """Return the reason to show for a failed step."""
    if isinstance(error, WordbenchError):
        return str(error)
    name = "out of memory" if isinstance(error, MemoryError) else type(error).__name__
    first_line = str(error).strip().partition("\n")[0][:500]  # the log has the rest
    return f"{name}: {first_line}" if first_line else name
