"""A suite: trainers x data x tasks x seeds, from a TOML file or from arguments."""

import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FiniteFloat,
    NonNegativeInt,
    PositiveInt,
    field_validator,
    model_validator,
)

from wordbench.engine.registry import Registry
from wordbench.engine.resolve import validated
from wordbench.errors import InputError
from wordbench.files import reading


def as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple | range) else [value]


LISTS = ("trainers", "data", "tasks")
Several = Annotated[list[Any], BeforeValidator(as_list)]
Seeds = PositiveInt | Annotated[list[NonNegativeInt], Field(min_length=1)]


class Group(BaseModel):
    """Every trainer runs on every data set that it can take, and faces every task that fits."""

    model_config = ConfigDict(extra="forbid", defer_build=True)

    trainers: Several = []
    data: Several = []
    tasks: Several = []
    seeds: Seeds | None = None
    threads: Annotated[int, Field(ge=1, le=1024)] | None = None


class Claim(Group):
    """A group of two cells, and bounds on how the first compares with the second."""

    says: str
    metric: str
    measure: Literal["difference", "ratio"] = "difference"
    at_least: FiniteFloat | None = None
    at_most: FiniteFloat | None = None
    published: str = ""
    differs: str = ""
    """How the data or the setting here differs from the published one."""

    @model_validator(mode="after")
    def _has_bounds(self) -> Self:
        bounds = [each for each in (self.at_least, self.at_most) if each is not None]
        if not bounds or bounds != sorted(bounds):
            raise ValueError("should have at_least or at_most, and at_least not above at_most")
        return self


class Limit(BaseModel):
    """What `compare` allows of the metrics that fit a pattern."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)

    metric: str
    trainer: str = "*"
    data: str = "*"
    tolerance: float | str | None = None
    """A change that does not matter: in the metric's unit, or a share of the base such as "5%"."""
    floor: float | None = None
    ceiling: float | None = None

    @field_validator("tolerance")
    @classmethod
    def _size_or_share(cls, given: float | str) -> float | str:
        if re.fullmatch(r"\d+(\.\d+)? ?%", given) if isinstance(given, str) else given >= 0:
            return given
        raise ValueError('should be a number from 0 up, or a percentage such as "5%"')

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.floor is not None and self.ceiling is not None and self.floor > self.ceiling:
            raise ValueError("should not have its floor above its ceiling")
        return self


class Suite(Group):
    """Its own lists make one group, or fill in what its `groups` leave out."""

    description: str = ""
    groups: list[Group] = []
    plugins: Annotated[list[str], BeforeValidator(as_list)] = []
    timeout: Annotated[float, Field(gt=0)] | None = None
    device: Literal["auto", "cpu", "cuda"] = "auto"
    baseline: str | None = None
    """The trainer that tables test the others against."""
    limits: list[Limit] = []
    claims: list[Claim] = []
    bases: dict[str, Path] = {}
    """Where the relative paths in trainers, data and tasks start, if not in the current folder."""
    _name: str = ""

    @property
    def narrowed(self) -> bool:
        """Whether options have replaced any of its lists."""
        return self.bases.keys() != set(LISTS)

    def record(self) -> dict[str, Any]:
        """Return what a store keeps of the suite: how its results are to be shown and judged."""
        kept = {"description", "baseline", "limits"}
        record = self.model_dump(mode="json", include=kept, exclude_defaults=True)
        record |= {"whole": self._name} if self._name and not self.narrowed else {}
        # Where options replaced the suite's lists, some of its limits may rightly fit nothing.
        return record | {"narrowed": True} if self.limits and self.narrowed else record

    def complete_groups(self) -> list[Group]:
        shared = {key: getattr(self, key) for key in Group.model_fields}
        return [
            Group.model_construct(**shared | {key: value for key, value in group if value})
            for group in [*self._plain_groups(), *self.claims]
        ]

    def _plain_groups(self) -> list[Group]:
        return self.groups or ([] if self.claims and not self.trainers else [Group()])

    def overridden(self, **given: Any) -> "Suite":
        """Replace what the arguments give, in every group."""
        given = {key: value for key, value in given.items() if as_list(value)}
        checked = validated(Suite, given, "run")
        changes = {key: getattr(checked, key) for key in given}
        of_groups = {key: value for key, value in changes.items() if key in Group.model_fields}
        groups = [group.model_copy(update=of_groups) for group in self._plain_groups()]
        claims = [claim.model_copy(update=of_groups) for claim in self.claims]
        if changes.keys() & {"trainers", "tasks"}:  # the claims were about others
            groups, claims = [*groups, *claims], []
        elif "data" in changes:
            other = {"differs": "On other data than the suite's."}
            claims = [
                new.model_copy(update=other) if old.data or self.data else new
                for old, new in zip(self.claims, claims, strict=True)
            ]
        bases = {key: base for key, base in self.bases.items() if key not in changes}
        return self.model_copy(
            update={**changes, "groups": groups, "claims": claims, "bases": bases}
        )


def read_suite(name: str | os.PathLike[str], registry: Registry) -> Suite:
    """Read a registered suite or a file, and load the plugin files that it names."""
    path = Path(name)
    if str(name) in registry.entries["suite"] or not (path.suffix or path.is_file()):
        path = registry.find("suite", str(name))
    try:
        with reading(path, "utf-8-sig") as file:
            fields = tomllib.loads(file.read())
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: {error}") from None
    bases = dict.fromkeys(LISTS, path.parent)
    suite: Suite = validated(Suite, {**fields, "bases": bases}, str(path))
    suite._name = path.stem
    for plugin in suite.plugins:
        registry.add_file(path.parent / plugin)
    return suite
