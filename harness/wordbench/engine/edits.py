"""Notice a plugin that is edited during a run, whose new code must not fill the old code's keys."""

from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from wordbench.engine.digests import code_of
from wordbench.engine.workers import StepFailed


class PluginSources:
    """The sources of classes as they are now, apart from wordbench's own."""

    def __init__(self, owners: Iterable[type]) -> None:
        points = metadata.distribution("wordbench").entry_points
        ours = {point.module.partition(".")[0] for point in points}
        self._sources = {
            owner: {
                file: file.read_bytes()
                for module, file in code_of(owner).files.items()
                if module.partition(".")[0] not in ours
            }
            for owner in set(owners)
            if owner.__module__.partition(".")[0] not in ours
        }

    def check(self, owner: type) -> None:
        sources: dict[Path, bytes] = self._sources.get(owner, {})
        for file, source in sources.items():
            if not file.exists() or file.read_bytes() != source:
                raise StepFailed(f"{file.name} was edited during the run: run it again")
