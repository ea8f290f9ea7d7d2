import gzip
import hashlib
import lzma
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from wordbench import Download, InputError, InputWarning

CONTENT = b"first half, second half"
DIGEST = hashlib.sha256(CONTENT).hexdigest()
PAGES = {
    "/whole.gz": gzip.compress(CONTENT),
    "/1": CONTENT[:11],
    "/2": CONTENT[11:],
    "/mirror/set/a%20b.xz": lzma.compress(CONTENT),
    "/cut": CONTENT,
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
    ("page", "digest", "cause"), [("1", DIGEST, "sha256"), ("cut", None, "cut")]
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
