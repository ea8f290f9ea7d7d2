"""Fetch a catalogue file from the mirror or its public address, and verify it."""

import hashlib
import os
import shutil
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO
from urllib.parse import quote, unquote, urlparse

from wordbench.errors import InputError, InputWarning
from wordbench.files import build_once, cache_folder, reading, tar_members, without_compression


@dataclass(frozen=True)
class Download:
    """One file. The cache holds it decompressed, and that is what `sha256` describes."""

    name: str
    """Its path in a mirror."""
    sha256: str | None
    """None if no digest is known: the file is then identified by what arrives."""
    urls: Sequence[str] = ()
    """Addresses to try in turn."""
    parts: Sequence[str] = ()
    """Addresses whose contents, joined in order, make the file."""
    packed: bool = False
    """Keep the file as it arrives, and let `sha256` describe that."""
    by_members: bool = False
    """It is a tar archive that may have been repacked: `sha256` describes the files in it."""

    @property
    def path(self) -> Path:
        """Where the file is, once fetched."""
        name = Path(self.name) if self.packed else without_compression(Path(self.name))
        folder = self.sha256 or hashlib.sha256(repr(self).encode()).hexdigest()
        return cache_folder() / "downloads" / folder[:24] / name.name.removesuffix(".zip")

    def fetch(self) -> Path:
        build_once(self.path.parent, self._fetch_into)
        return self.path

    def verify(self, path: Path) -> str:
        """Return the digest of `path`, which must be the pinned one."""
        if self.by_members:
            members = (
                f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in tar_members(path)
            )
            digest = hashlib.sha256("".join(sorted(members)).encode()).hexdigest()
        else:
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
        if self.sha256 not in (None, digest):
            raise InputError(f"the sha256 of {self.name} is {digest}, not {self.sha256}")
        return digest

    def _fetch_into(self, folder: Path) -> None:
        target = folder / self.path.name
        failures: list[str] = []
        for addresses in self._candidates():
            try:
                with target.open("wb") as joined:
                    for address in addresses:
                        self._append(address, joined, folder)
                self.verify(target)
            except (OSError, InputError, EOFError, zipfile.BadZipFile, zlib.error) as error:
                failures.append(f"{addresses[0]}: {error}")
            else:
                for failure in failures:
                    warnings.warn(f"passed over {failure}", InputWarning, stacklevel=1)
                return
        raise InputError(
            "\n  ".join([f"Could not fetch {self.name}.", *failures])
            + "\nWORDBENCH_MIRROR can name a folder or URL that holds it."
        )

    def _candidates(self) -> Iterator[Sequence[str]]:
        if mirror := os.environ.get("WORDBENCH_MIRROR"):
            yield [f"{mirror.rstrip('/')}/{quote(self.name) if '://' in mirror else self.name}"]
        yield from ([url] for url in self.urls)
        if self.parts:
            yield self.parts

    def _append(self, address: str, joined: IO[bytes], folder: Path) -> None:
        if not address.startswith(("http://", "https://")):
            local = unquote(urlparse(address).path) if address.startswith("file:") else address
            return self._unpack(Path(local).expanduser(), joined)
        import pooch

        arrived = folder / f"arriving{Path(urlparse(address).path).suffix}"
        try:
            pooch.HTTPDownloader(timeout=30)(address, str(arrived), None)
            return self._unpack(arrived, joined)
        finally:
            arrived.unlink(missing_ok=True)

    def _unpack(self, source: Path, joined: IO[bytes]) -> None:
        if self.packed:
            with source.open("rb") as file:
                shutil.copyfileobj(file, joined)
        elif source.suffix == ".zip":
            # Members are copied and never extracted, so their paths cannot lead anywhere.
            with zipfile.ZipFile(source) as archive:
                for member in archive.namelist():
                    with archive.open(member) as content:
                        shutil.copyfileobj(content, joined)
        else:
            with reading(source) as content:
                shutil.copyfileobj(content, joined, 1 << 20)
