"""The loader, against a local server that holds a made-up corpus under Multi30k's file names."""

import gzip
import hashlib
import json
import os
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from grader.paths import SOLUTIONS
from tensortutor.text import CorpusError, load_multi30k, multi30k, multi30k_status, sample_pairs

REAL_FOLDER = os.environ.get("TENSORTUTOR_MULTI30K")
SPLITS = {
    split: [(f"Größe {n} in {split}.", f"Size {n} in {split}.") for n in range(size)]
    for split, size in [("train", 5), ("val", 3), ("test_2016_flickr", 2)]
}
FILES = {
    f"{split}.{language}.gz": gzip.compress("".join(f"{p[side]}\n" for p in pairs).encode())
    for split, pairs in SPLITS.items()
    for side, language in enumerate(["de", "en"])
}
EXPECTED = tuple(SPLITS.values())


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.removeprefix("/")
        self.server.asked.append(name)
        if name not in self.server.files:
            self.send_error(404)
            return
        body = self.server.files[name]
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:10] if name in self.server.break_off else body)

    def log_message(self, *args):
        pass


@pytest.fixture
def cache(monkeypatch, tmp_path):
    """Makes the made-up corpus the expected one, and gives the loader an empty cache."""
    files = {name: hashlib.sha256(content).hexdigest() for name, content in FILES.items()}
    splits = {split: multi30k.pairs_checksum(pairs) for split, pairs in SPLITS.items()}
    monkeypatch.setattr(multi30k, "FILE_CHECKSUMS", files)
    monkeypatch.setattr(multi30k, "SPLIT_CHECKSUMS", splits)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / name)
    monkeypatch.delenv("TENSORTUTOR_MULTI30K", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path / "tensortutor" / "multi30k"


@pytest.fixture
def server(cache):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.asked, server.break_off = dict(FILES), [], set()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def folder(cache, tmp_path, monkeypatch):
    folder = tmp_path / "my copy"
    folder.mkdir()
    for name, content in FILES.items():
        (folder / name).write_bytes(content)
    monkeypatch.setenv("TENSORTUTOR_MULTI30K", str(folder))
    return folder


def test_it_downloads_once_with_a_progress_bar(server, capsys):
    before = multi30k_status()
    assert not before.ready
    assert "TENSORTUTOR_MULTI30K" in before.fix
    assert load_multi30k(url=server.url) == EXPECTED
    assert "6/6" in capsys.readouterr().err
    assert load_multi30k(url=server.url) == EXPECTED
    assert capsys.readouterr().err == ""
    assert sorted(server.asked) == sorted(FILES)
    assert multi30k_status().ready


def test_a_file_damaged_in_the_cache_is_fetched_again(server, cache):
    load_multi30k(url=server.url)
    (cache / "val.en.gz").write_bytes(b"rot")
    assert not multi30k_status().ready
    assert load_multi30k(url=server.url) == EXPECTED
    assert server.asked[len(FILES) :] == ["val.en.gz"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda s: s.files.update({"train.en.gz": b"<html>Log in"}), "damaged.*checksum"),
        (lambda s: s.files.pop("train.en.gz"), "answered 404"),
        (lambda s: s.break_off.add("train.en.gz"), "broke off"),
    ],
)
def test_a_failed_download_is_explained_and_the_next_try_goes_on(server, cache, spoil, message):
    spoil(server)
    with pytest.raises(CorpusError, match=f"(?s){message}.*TENSORTUTOR_MULTI30K"):
        load_multi30k(url=server.url)
    assert [path.name for path in cache.iterdir()] == ["train.de.gz"]
    server.files, server.break_off = FILES, set()
    assert load_multi30k(url=server.url) == EXPECTED
    assert server.asked.count("train.de.gz") == 1


def test_a_server_that_never_answers_is_given_up_on(server, monkeypatch):
    monkeypatch.setattr(multi30k, "TIMEOUT_SECONDS", 0.05)
    server.shutdown()
    with pytest.raises(CorpusError, match=r"(?s)Cannot reach.*network.*TENSORTUTOR_MULTI30K"):
        load_multi30k(url=server.url)


def test_no_network_is_explained(server, monkeypatch):
    import requests

    def offline(*args, **kwargs):
        raise requests.ConnectionError

    monkeypatch.setattr(requests, "get", offline)
    with pytest.raises(CorpusError, match=r"(?s)Cannot reach.*network.*TENSORTUTOR_MULTI30K"):
        load_multi30k(url=server.url)


def test_a_cache_that_cannot_be_written_is_explained(server, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(CorpusError, match="Cannot write to the cache folder"):
        load_multi30k(url=server.url, cache=tmp_path / "file" / "cache")


def test_a_named_folder_is_read_with_no_download(server, folder, monkeypatch):
    assert load_multi30k(url=server.url) == EXPECTED
    assert multi30k_status() == (True, f"Multi30k is in {folder}.", None)
    monkeypatch.setenv("TENSORTUTOR_MULTI30K", str(folder / "absent"))
    assert load_multi30k(folder, url=server.url) == EXPECTED
    assert "does not exist" in multi30k_status().detail
    assert server.asked == []


def test_an_unpacked_copy_with_windows_line_ends_is_the_same_corpus(folder):
    for path in list(folder.iterdir()):
        path.with_suffix("").write_bytes(gzip.decompress(path.read_bytes()).replace(b"\n", b"\r\n"))
        path.unlink()
    assert load_multi30k(folder) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "lacks val.en.gz"),
        (FILES["val.en.gz"][:-9], "cannot be unpacked"),
        (gzip.compress(b"one\ntwo\n"), "differ in length"),
        (gzip.compress(b"one\ntwo\nthree\n"), "checksum"),
    ],
    ids=["missing", "truncated", "short", "edited"],
)
def test_a_spoilt_folder_is_explained_and_left_alone(folder, content, message):
    path = folder / "val.en.gz"
    path.write_bytes(content) if content else path.unlink()
    with pytest.raises(CorpusError, match=f"{message}.*Copy the files"):
        load_multi30k(folder)
    status = multi30k_status()
    assert not status.ready
    assert message in status.detail
    assert (path.read_bytes() if path.exists() else None) == content


@pytest.mark.skipif(not REAL_FOLDER, reason="TENSORTUTOR_MULTI30K names no folder")
def test_the_real_corpus_loads_and_shares_no_sentence_with_the_sample():
    corpus = load_multi30k(REAL_FOLDER)
    assert repr(corpus) == "<Splits: 29,000 train, 1,014 validation, 1,000 test pairs>"
    real = {sentence.lower() for split in corpus for pair in split for sentence in pair}
    assert real.isdisjoint(sentence.lower() for pair in sample_pairs() for sentence in pair)


@pytest.mark.skipif(not REAL_FOLDER, reason="TENSORTUTOR_MULTI30K names no folder")
def test_the_text_chapters_quote_no_sentence_of_the_real_corpus():
    def words(text):
        return tuple(re.findall(r"\w+", text.lower()))

    real = {words(line) for split in load_multi30k(REAL_FOLDER) for pair in split for line in pair}
    real = {sentence for sentence in real if len(sentence) > 2}
    for chapter in ["11_text_batching", "12_translation"]:
        notebook = json.loads((SOLUTIONS / f"{chapter}.ipynb").read_bytes())
        for cell in notebook["cells"]:
            printed = [
                line for output in cell.get("outputs", []) for line in output.get("text", [])
            ]
            text = words(" ".join(cell["source"] + printed))
            runs = {text[i : i + n] for i in range(len(text)) for n in range(3, 40)}
            assert runs & real == set()
