"""Downloads and the cache, against a server of the tests' own."""

import gzip
import hashlib
import threading
from dataclasses import replace
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer

import pandas as pd
import pyreadstat
import pytest

from bacalc_bench import InputError, Unavailable
from bacalc_bench.data.cohorts import nhanes_dnam, sources
from bacalc_bench.data.cohorts.completeness import is_whole_mortality_file, is_whole_xpt
from bacalc_bench.data.cohorts.sources import Source, cached_table, obtain

CONTENT = b"HEADER and the rest"
SHA256 = hashlib.sha256(CONTENT).hexdigest()


class NextAnswer(BaseHTTPRequestHandler):
    """Gives the server's `answers` in turn, and then 404. It leaves off their last `cut` bytes."""

    def do_GET(self):
        if self.server.answers:
            body = self.server.answers.pop(0)
            self.send_response(200)
        else:
            body = b""
            self.send_response(404)
        if self.server.gives_length:
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) - self.server.cut])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A loopback server, with an empty data folder and an empty cache."""
    monkeypatch.setenv("BACALC_BENCH_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("BACALC_BENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr(sources, "RETRIES", 1)
    with HTTPServer(("127.0.0.1", 0), NextAnswer) as http:
        http.answers = []
        http.cut = 0
        http.gives_length = True
        http.url = f"http://127.0.0.1:{http.server_port}/file"
        threading.Thread(target=http.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        yield http
        http.shutdown()


@pytest.fixture
def local_file(tmp_path):
    """The published file, already in the data folder."""
    path = tmp_path / "data" / "a.rda"
    path.parent.mkdir()
    path.write_bytes(CONTENT)
    return path


@pytest.fixture
def xpt(tmp_path):
    """A SAS transport file whose rows of 24 bytes do not line up with its records of 80."""
    path = tmp_path / "made.xpt"
    table = pd.DataFrame({"SEQN": range(1, 100), "A": 1.5, "B": 2.5}, dtype=float)
    pyreadstat.write_xport(table, path, file_format_version=5)
    return path.read_bytes()


def assert_only_the_whole_file_is_kept(server, source, content, cut):
    server.answers = [content, content]
    server.cut = cut
    with pytest.raises(Unavailable, match="could not be downloaded"):
        obtain([source])
    assert not any(path.is_file() for path in sources.cache_folder().rglob("*"))
    server.answers = [content]
    server.cut = 0
    assert obtain([source])[0].read_bytes() == content


@pytest.fixture
def methylation_file(data_file):
    return data_file(nhanes_dnam.METHYLATION.path).read_bytes()


def load_table(server, builds):
    """Load a table that is made from a.rda, and add to `builds` the paths of each real build."""

    def build(paths):
        builds.append(paths)
        return pd.DataFrame({"x": [1]})

    return cached_table("a", [Source("a.rda", server.url, SHA256)], recipe=[], build=build)


def test_a_download_is_retried_checked_and_kept(server):
    server.answers = [b"<html>moved</html>", CONTENT]
    source = Source("cdc/a.xpt", server.url, starts_with=b"HEADER")
    assert obtain([source])[0].read_bytes() == CONTENT
    # The server has no answer left, so this one comes from the cache.
    assert obtain([source])[0].read_bytes() == CONTENT


def test_a_sas_data_set_that_is_cut_short_is_not_kept(methylation_file, server):
    server.gives_length = False
    source = replace(nhanes_dnam.METHYLATION, url=server.url)
    assert_only_the_whole_file_is_kept(server, source, methylation_file, cut=8192)


def test_a_wrong_download_is_not_kept_and_the_message_lists_every_file(server, tmp_path):
    server.answers = [b"tampered", b"tampered"]
    wanted = [Source("bioage/a.rda", server.url, SHA256), Source("bioage/b.rda", server.url, SHA256)]
    with pytest.raises(Unavailable, match=r"(?s)Put these files under.*bioage/a.rda.*bioage/b.rda"):
        obtain(wanted)
    cached_files = [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]
    assert cached_files == []


def test_a_table_is_built_once_from_the_data_folder(server, local_file):
    builds = []
    first = load_table(server, builds)
    second = load_table(server, builds)
    assert first.equals(second)
    assert builds == [[local_file]]


def test_an_edited_file_is_refused_though_its_table_was_cached(server, local_file):
    load_table(server, builds=[])
    local_file.write_bytes(b"edited")
    with pytest.raises(InputError, match="not the published file"):
        load_table(server, builds=[])


def test_a_download_shorter_than_announced_is_refused(server):
    source = Source("cdc/a.xpt", server.url, starts_with=b"HEADER")
    assert_only_the_whole_file_is_kept(server, source, CONTENT, cut=3)


@pytest.mark.parametrize("cut", [1, 80, 2400, 2800])
def test_a_cut_xpt_file_is_refused_though_no_length_was_announced(server, xpt, cut):
    server.gives_length = False
    source = Source("cdc/a.xpt", server.url, is_whole=is_whole_xpt)
    assert_only_the_whole_file_is_kept(server, source, xpt, cut)


@pytest.mark.parametrize("cut", [2, 49])
def test_a_cut_mortality_file_is_refused_though_no_length_was_announced(server, cut):
    server.gives_length = False
    source = Source("cdc/a.dat", server.url, is_whole=partial(is_whole_mortality_file, people=3))
    line = b"1" * 48 + b"\n"
    assert_only_the_whole_file_is_kept(server, source, 3 * line, cut)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_cut_file_in_the_data_folder_is_refused(server, local_file, xpt, pack):
    local_file.write_bytes(pack(xpt)[:-80])
    source = Source("a.rda", server.url, is_whole=is_whole_xpt)
    with pytest.raises(InputError, match="cut short"):
        cached_table("a", [source], recipe=[], build=lambda paths: pd.DataFrame())


def test_another_version_builds_the_table_anew(server, local_file, monkeypatch):
    builds = []
    load_table(server, builds)
    monkeypatch.setattr(sources, "__version__", "99.0")
    load_table(server, builds)
    assert len(builds) == 2


def test_a_changed_reader_builds_the_table_anew(server, local_file, monkeypatch, tmp_path):
    assert (sources.READERS_FOLDER / "typed_formats.py").is_file()
    monkeypatch.setattr(sources, "READERS_FOLDER", tmp_path)
    builds = []
    for code in ("before", "after"):
        (tmp_path / "reader.py").write_text(code)
        load_table(server, builds)
    assert len(builds) == 2
