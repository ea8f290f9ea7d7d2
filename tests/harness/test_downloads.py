import errno
import gzip
import hashlib
import io
import lzma
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from wordbench import Download, InputError, InputWarning
from wordbench.files import tar_members

CONTENT = b"first half, second half"
DIGEST = hashlib.sha256(CONTENT).hexdigest()
PAGES = {
    "/whole.gz": gzip.compress(CONTENT),
    "/1": CONTENT[:11],
    "/2": CONTENT[11:],
    "/mirror/set/a%20b.xz": lzma.compress(CONTENT),
    "/cut": CONTENT,
    "/short.gz": gzip.compress(CONTENT)[:-12],
    "/page.zip": b"<html>Sign in</html>",
}


class Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        page = PAGES.get(self.path, b"")
        self.send_response(200 if page else 404)
        self.send_header("Content-Length", str(len(page)))
        self.end_headers()
        self.wfile.write(page[:5] if self.path == "/cut" else page)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Pages) as running:
        threading.Thread(target=running.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


def test_parts_are_joined(server):
    download = Download("set/a", DIGEST, parts=[f"{server}/1", f"{server}/2"])
    assert download.fetch().read_bytes() == CONTENT


def test_the_next_address_is_tried(server):
    with pytest.warns(InputWarning, match="404"):
        path = Download("set/a", DIGEST, [f"{server}/gone", f"{server}/whole.gz"]).fetch()
    assert path.read_bytes() == CONTENT


def test_the_mirror_comes_first(server, monkeypatch, recwarn):
    monkeypatch.setenv("WORDBENCH_MIRROR", f"{server}/mirror/")
    assert Download("set/a b.xz", DIGEST, [f"{server}/gone"]).fetch().read_bytes() == CONTENT
    assert not recwarn


@pytest.mark.parametrize(
    ("page", "digest", "cause"),
    [
        ("1", DIGEST, "sha256"),
        ("cut", None, "IncompleteRead"),
        ("short.gz", None, "ended before"),
        ("page.zip", None, "not a zip"),
    ],
)
def test_a_wrong_or_cut_download_is_not_kept(server, page, digest, cause):
    download = Download("set/a", digest, [f"{server}/{page}"])
    with pytest.raises(InputError, match=cause):
        download.fetch()
    assert not download.path.parent.exists()


def test_an_archive_cannot_write_outside_the_cache(server, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("../../../escaped", CONTENT)
    monkeypatch.setenv("WORDBENCH_MIRROR", str(tmp_path))
    assert Download("a.zip", DIGEST).fetch().read_bytes() == CONTENT
    assert not list(tmp_path.rglob("escaped"))


def test_a_tar_archive_gives_its_files_and_follows_no_path(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "secret").write_text("not in the archive")
    with tarfile.open(tmp_path / "in" / "a.tar", "w") as archive:
        file, link = tarfile.TarInfo("../escaped"), tarfile.TarInfo("link")
        file.size, link.type, link.linkname = len(CONTENT), tarfile.SYMTYPE, "../secret"
        archive.addfile(file, io.BytesIO(CONTENT))
        archive.addfile(link)
    assert list(tar_members(tmp_path / "in" / "a.tar")) == [("../escaped", CONTENT)]
    assert not list(tmp_path.rglob("escaped"))


def test_a_damaged_zip_is_refused(server, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a", CONTENT)
    content = bytearray((tmp_path / "a.zip").read_bytes())
    content[31] = 0xFF  # the first compressed byte
    (tmp_path / "a.zip").write_bytes(content)
    with pytest.raises(InputError, match="decompressing"):
        Download("a.zip", DIGEST, [str(tmp_path / "a.zip")]).fetch()


def test_a_full_disk_leaves_earlier_downloads_and_no_part_of_this_one(server, monkeypatch):
    def fill(source, target, *size):
        target.write(source.read(5))
        raise OSError(errno.ENOSPC, "No space left on device")

    earlier = Download("a", DIGEST, [f"{server}/whole.gz"]).fetch()
    monkeypatch.setattr("shutil.copyfileobj", fill)
    with pytest.raises(InputError, match="No space left"):
        Download("b", None, [f"{server}/1"]).fetch()
    assert [path for path in earlier.parent.parent.iterdir() if path.is_dir()] == [earlier.parent]
    assert earlier.read_bytes() == CONTENT
