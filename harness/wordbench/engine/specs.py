"""The syntax `name[key=value,key=[a,b]]`, in which a list sweeps."""

import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from wordbench.errors import InputError

_QUOTES = "'\""


@dataclass(frozen=True)
class Spec:
    name: str
    choices: dict[str, list[Any]] = field(default_factory=dict)
    """Values stay text, for the option's own type to read."""

    @property
    def size(self) -> int:
        return math.prod(len(values) for values in self.choices.values())

    def combinations(self) -> Iterator[dict[str, Any]]:
        for values in itertools.product(*self.choices.values()):
            yield dict(zip(self.choices, values, strict=True))


def parse_spec(text: str) -> Spec:
    name, bracket, rest = text.strip().partition("[")
    if not bracket:
        return Spec(name)
    try:
        if not rest.endswith("]"):
            raise ValueError("it does not end with ']'")
        choices: dict[str, list[Any]] = {}
        for assignment in _split(rest[:-1]):
            key, equals, value = (part.strip() for part in assignment.partition("="))
            key = key.replace("-", "_")
            if not equals or not key.isidentifier() or not value:
                raise ValueError(f"{assignment!r} is not key=value")
            if key in choices:
                raise ValueError(f"{key} is given twice")
            is_list = value.startswith("[") and value.endswith("]")
            choices[key] = [_value(each) for each in (_split(value[1:-1]) if is_list else [value])]
            if not choices[key]:
                raise ValueError(f"the list for {key} is empty")
    except ValueError as error:
        raise InputError(
            f"Cannot read {text!r}: {error}. A spec looks like name[key=value,key=[a,b]]."
        ) from None
    return Spec(name.strip(), choices)


def format_spec(name: str, options: dict[str, Any]) -> str:
    """The reverse of `parse_spec`, for one combination."""
    if not options:
        return name
    return f"{name}[{','.join(f'{key}={format_value(value)}' for key, value in options.items())}]"


def _split(text: str) -> list[str]:
    """Split at the commas that are outside brackets and quotes."""
    pieces, depth, quote, previous = [""], 0, "", ","
    for character in text:
        if quote:
            quote = "" if character == quote else quote
        elif character in _QUOTES and previous in "=[,":
            quote = character
        elif character in "[]":
            depth += 1 if character == "[" else -1
        if character == "," and not depth and not quote:
            pieces.append("")
        else:
            pieces[-1] += character
        previous = previous if character.isspace() else character
    if depth or quote:
        raise ValueError("a bracket or a quote is not closed")
    return [piece.strip() for piece in pieces if piece.strip()]


def _value(text: str) -> Any:
    if len(text) > 1 and text[0] in _QUOTES and text[-1] == text[0]:
        return text[1:-1]
    if re.fullmatch(r"\d+(\.\d+)?e\d{1,2}", text):  # so that 1e6 can be an integer
        return float(text)
    return None if text.lower() == "none" else text


def format_value(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return f"'{value}'" if "," in str(value) else str(value)
