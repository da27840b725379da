import base64
import gzip
import http.server
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
import urllib3

import motifgraph as mg
from motifgraph.data import EXAMPLES
from motifgraph.structure.files import download, transfer

ENTRY = (EXAMPLES / "1q9a.cif.gz").read_bytes()


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A local server that gives `answers` in turn, as (status, body, length, *headers), then the entry."""
    released = threading.Event()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            server.login = self.headers["Proxy-Authorization"]
            status, body, length, *headers = server.answers.pop(0) if server.answers else (200, ENTRY, None)
            if status is None:
                released.wait(5)
                return
            self.send_response(status)
            self.send_header("Content-Length", length or len(body))
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.answers = [], []
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    monkeypatch.setenv("MOTIFGRAPH_PDB_MIRROR", f"http://127.0.0.1:{server.server_port}/files")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download.platformdirs, "user_cache_path", lambda _: tmp_path / "cache")
    monkeypatch.setattr(transfer, "PAUSES", (0, 0))
    monkeypatch.chdir(tmp_path)
    yield server
    released.set()
    server.shutdown()
    server.server_close()


def test_an_entry_is_downloaded_once(mirror):
    for name in ("1Q9A", "1q9a", "pdb:1q9a", "pdb_00001q9a"):
        assert mg.annotate(name) == mg.annotate(EXAMPLES / "1q9a.cif.gz")
    assert mirror.requests == ["/files/1q9a.cif.gz"]


@pytest.mark.parametrize(
    ("pattern", "typed", "missing", "requests", "entry"),
    [
        ("{middle}/{extended}.gz", "1Q9A", 0, ["/q9/pdb_00001q9a.gz"], "1Q9A"),
        ("{id}.gz", "1q9a", 1, ["/1q9a.gz", "/pdb_00001q9a.gz"], "1Q9A"),
        ("{middle}/{id}.gz", "PDB_1000AXYZ", 0, ["/xy/pdb_1000axyz.gz"], "pdb_1000axyz"),
    ],
)
def test_a_mirror_may_have_extended_ids(mirror, monkeypatch, pattern, typed, missing, requests, entry):
    monkeypatch.setenv("MOTIFGRAPH_PDB_MIRROR", f"http://127.0.0.1:{mirror.server_port}/{pattern}")
    text = gzip.decompress(ENTRY).replace(b"1Q9A", requests[-1][-15:-3].encode())
    mirror.answers += [*[(404, b"", None)] * missing, (200, gzip.compress(text), None)]
    assert (mg.annotate(typed).name, mirror.requests) == (entry, requests)


def test_a_mirror_may_have_its_own_layout(mirror, monkeypatch):
    monkeypatch.setenv("MOTIFGRAPH_PDB_MIRROR", f"http://127.0.0.1:{mirror.server_port}/{{middle}}/{{ID}}.gz")
    mg.annotate("1q9a")
    assert mirror.requests == ["/q9/1Q9A.gz"]


@pytest.mark.parametrize(
    "answer",
    [(503, b"busy", None), (200, ENTRY[:99], len(ENTRY)), (None, b"", None)],
    ids=["busy", "cut", "silent"],
)
def test_a_passing_failure_is_tried_again(mirror, monkeypatch, answer):
    monkeypatch.setattr(transfer, "TIMEOUT", 1)
    mirror.answers += [answer]
    assert mg.annotate("1q9a").name == "1Q9A"
    assert len(mirror.requests) == 2


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ([(404, b"", None)] * 2, "no such entry"),
        ([(500, b"", None)] * 3, "500"),
        ([(200, b"<html>Please log in</html>", None)], "something other"),
        ([(200, gzip.compress(gzip.decompress(ENTRY).replace(b"1Q9A", b"1Q9B")), None)], "something other"),
        ([(200, ENTRY[:-99], None)], "cut short"),
    ],
    ids=["absent", "broken", "page", "other", "cut"],
)
def test_a_failure_is_named_and_leaves_nothing_in_the_cache(mirror, tmp_path, answers, message):
    mirror.answers += answers
    with pytest.raises(mg.InputError, match=f"1q9a: .*{message}"):
        mg.annotate("1q9a")
    assert len(mirror.requests) == len(answers)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    "typed", ["1q9a.cif", "data/1q9a", "./1q9a", "1q9a/", Path("1q9a"), "2024", "1ehz", "3rnu"]
)
def test_a_mistyped_path_downloads_nothing(mirror, tmp_path, typed):
    (tmp_path / "1EHZ.pdb").touch()
    (tmp_path / "3run").mkdir()
    with pytest.raises(mg.InputError, match=r"(?i)no such file"):
        mg.annotate(typed)
    assert not mirror.requests


@pytest.fixture
def waits(monkeypatch):
    slept = []
    monkeypatch.setattr(urllib3.util.retry, "time", SimpleNamespace(sleep=slept.append, time=lambda: 0))
    monkeypatch.setattr(transfer, "PAUSES", (1, 4))
    return slept


@pytest.mark.parametrize(
    ("asked", "expected"), [("7", [7, 4]), ("Thu, 01 Jan 1970 00:00:09 GMT", [9, 4]), ("soon", [1, 4])]
)
def test_the_wait_that_a_server_asks_for_is_kept(mirror, waits, asked, expected):
    mirror.answers += [(429, b"", None, ("Retry-After", asked)), (503, b"", None)]
    assert mg.annotate("1q9a").name == "1Q9A"
    assert waits == expected


def test_a_long_wait_is_refused_at_once(mirror, waits):
    mirror.answers += [(503, b"", None, ("Retry-After", "3600"))]
    with pytest.raises(mg.InputError, match="asks for a wait of over 60 s"):
        mg.annotate("1q9a")
    assert (waits, len(mirror.requests)) == ([], 1)


def test_failures_of_all_kinds_share_the_tries_and_redirects_take_none(mirror):
    moved, cut = (302, b"", None, ("Location", "/moved")), (200, ENTRY[:99], len(ENTRY))
    mirror.answers += [(503, b"", None), cut, cut]
    with pytest.raises(mg.InputError, match="failed"):
        mg.annotate("1q9a")
    mirror.answers += [moved] * 13
    with pytest.raises(mg.InputError, match="too many redirects"):
        mg.annotate("1q9a")
    mirror.answers += [moved, (503, b"", None), moved, cut, moved]
    assert mg.annotate("1q9a").name == "1Q9A"
    assert mirror.requests[-1] == "/moved"


def test_a_proxy_is_taken_from_the_environment(mirror, monkeypatch):
    """The server is its own proxy, which shows in the form of the request."""
    address = f"127.0.0.1:{mirror.server_port}"
    monkeypatch.setenv("http_proxy", f"http://me:a%40b@{address}")
    mg.annotate("1q9a")
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("MOTIFGRAPH_PDB_MIRROR", f"http://{address}/other")
    mg.annotate("1q9a")
    assert mirror.requests == ["/files/1q9a.cif.gz", f"http://{address}/other/1q9a.cif.gz"]
    assert mirror.login == "Basic " + base64.b64encode(b"me:a@b").decode()


def test_a_mirror_may_be_a_folder(mirror, monkeypatch):
    monkeypatch.setenv("MOTIFGRAPH_PDB_MIRROR", EXAMPLES.as_uri())
    assert mg.annotate("1q9a").name == "1Q9A"
