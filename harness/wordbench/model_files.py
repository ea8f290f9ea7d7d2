"""Open a model file of any format."""

from pathlib import Path
from typing import TypeVar

# A file can only name a class that is imported, and a worker has loaded no plugin.
from wordbench import graphs  # noqa: F401
from wordbench.archive import is_archive
from wordbench.errors import InputError
from wordbench.files import Location
from wordbench.models import Model, read_model
from wordbench.vectors import conditional, subwords  # noqa: F401

Wanted = TypeVar("Wanted", bound=Model)


def load_model(location: Location, wanted: type[Wanted]) -> Wanted:
    """Read wordbench's own format, or else another tool's word vectors."""
    from wordbench.vectors.reading import read_vectors

    path = Path(location).expanduser()
    if not path.is_file():
        raise InputError(f"There is no model file {path}.")
    model = read_model(path) if is_archive(path) else read_vectors(path)
    if not isinstance(model, wanted):
        raise InputError(f"{path} holds {model.kind}, not {wanted.kind}.")
    return model
