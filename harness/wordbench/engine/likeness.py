"""Does another host have the code that a step's key names?"""

import hashlib
from dataclasses import dataclass
from typing import Self

from wordbench.devices import resolve_device
from wordbench.engine.digests import code_of
from wordbench.engine.workers import Progress


@dataclass(frozen=True)
class Code:
    sources: dict[str, str]
    libraries: dict[str, str]

    @classmethod
    def of(cls, owner: type) -> Self:
        code = code_of(owner)
        digests = {
            module: hashlib.sha256(file.read_bytes()).hexdigest()
            for module, file in code.files.items()
        }
        return cls(digests, code.libraries)

    def difference(self, theirs: Self) -> str | None:
        """A library that one side lacks is passed over: many are optional, as torch is."""
        for module, digest in self.sources.items():
            if theirs.sources.get(module, digest) != digest:
                return f"has other code in the module {module}"
        for library, version in self.libraries.items():
            other = theirs.libraries.get(library, version)
            if other.partition("+")[0] != version.partition("+")[0]:  # after the + is the build
                return f"has {library} {other}, and this machine has {version}"
        return None


def survey(owner: type, device: str, progress: Progress) -> Code:
    """Run on the host, where it fails if the plugin or the GPU is missing."""
    resolve_device(device)
    return Code.of(owner)
