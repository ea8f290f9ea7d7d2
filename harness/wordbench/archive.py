"""wordbench's own file format: a zip of numpy arrays and one JSON manifest. It holds no code."""

import dataclasses
import json
import zipfile
from pathlib import Path
from typing import Any

from wordbench.errors import InputError
from wordbench.files import replacing, without_compression

FORMAT_VERSION = 1
_MANIFEST = "wordbench.json"


def fields_of(value: Any) -> dict[str, Any]:
    return {each.name: getattr(value, each.name) for each in dataclasses.fields(value) if each.init}


def write_archive(path: Path, class_name: str, state: dict[str, Any]) -> None:
    import numpy as np

    if without_compression(path) != path:
        raise InputError(f"{path}: wordbench's own format is not compressed. Drop {path.suffix}.")
    arrays = {name: value for name, value in state.items() if isinstance(value, np.ndarray)}
    values = {name: value for name, value in state.items() if name not in arrays}
    manifest = {"format": FORMAT_VERSION, "class": class_name, "values": values}
    # A ZipInfo of our own has a fixed date, so that equal contents give equal bytes.
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_MANIFEST), json.dumps(manifest))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as file:
                np.lib.format.write_array(file, array, allow_pickle=False)


def is_archive(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(30 + len(_MANIFEST))  # a zip's first name starts at byte 30
    return start.startswith(b"PK") and start.endswith(_MANIFEST.encode())


def read_archive(path: Path) -> tuple[str, dict[str, Any]]:
    """Return the name of the class and its state."""
    import numpy as np

    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(_MANIFEST))
            if manifest["format"] > FORMAT_VERSION:
                raise ValueError(f"its format, {manifest['format']}, needs a newer wordbench")
            state = manifest["values"]
            for member in archive.namelist():
                if member.endswith(".npy"):
                    with archive.open(member) as file:
                        state[member[:-4]] = np.lib.format.read_array(file, allow_pickle=False)
            return manifest["class"], state
    except (FileNotFoundError, MemoryError):
        raise
    except Exception as error:  # zipfile and numpy raise many kinds for a damaged file
        raise InputError(f"{path} cannot be read: {error}") from error
