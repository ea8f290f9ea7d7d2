"""Checks that trainers by gradient descent share."""

from typing import Any, TypeVar

from numpy.typing import NDArray

from wordbench.errors import DivergenceError

_LARGEST_WEIGHT = 1e3  # sound training stays far below

Options = TypeVar("Options", bound=Any)


def has_negatives_to_amplify(options: Options) -> Options:
    """A validator for a trainer with the options `amplify` and `negative`."""
    if options.amplify != 1 and not options.negative:
        raise ValueError("amplify weighs the negatives, and negative is 0.")
    return options


def divergence(epoch: int | None, **suspects: float) -> DivergenceError:
    """Return the error, which names the options to lower."""
    when = "" if epoch is None else f" in epoch {epoch}"
    advice = " or ".join(f"{name} (now {value:g})" for name, value in suspects.items())
    return DivergenceError(f"Training diverged{when}. Lower {advice}.")


def check_sound(weights: NDArray[Any], epoch: int | None, **suspects: float) -> None:
    if not -_LARGEST_WEIGHT < weights.min(initial=0) <= weights.max(initial=0) < _LARGEST_WEIGHT:
        raise divergence(epoch, **suspects)
