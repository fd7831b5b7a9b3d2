import hashlib
import socket
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from avlen_core import pretrained
from avlen_core.errors import ModelUnavailable

CONTENT = b"weights" * 1000


@pytest.fixture
def model(tmp_path, monkeypatch):
    """The tagger, as a server on loopback has it."""
    (served := tmp_path / "served").mkdir()
    (served / "model.bin").write_bytes(CONTENT)
    handler = partial(SimpleHTTPRequestHandler, directory=served)
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("AVLEN_TAGGER_URL", f"http://127.0.0.1:{server.server_port}/model.bin")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.delenv("AVLEN_MODELS", raising=False)
    monkeypatch.setattr(pretrained, "cache_folder", lambda: tmp_path / "cache")
    model = replace(pretrained.TAGGER, sha256=hashlib.sha256(CONTENT).hexdigest())
    monkeypatch.setitem(pretrained.MODELS, "tagger", model)
    yield model
    server.shutdown()
    server.server_close()


def test_it_is_fetched_once(model, tmp_path):
    assert model.local() is None
    assert model.path().read_bytes() == CONTENT
    (tmp_path / "served/model.bin").unlink()
    assert model.path() == model.local() == tmp_path / "cache" / model.entry


def test_a_file_with_another_checksum_is_not_kept(model, tmp_path):
    (tmp_path / "served/model.bin").write_bytes(b"<html>Sign in to the Wi-Fi</html>")
    with pytest.raises(ModelUnavailable, match="SHA256"):
        model.path()
    assert not list((tmp_path / "cache").iterdir())


def test_a_damaged_copy_is_fetched_again(model):
    model.path().write_bytes(CONTENT[:100])
    assert model.local() is None and model.path().read_bytes() == CONTENT


def test_with_no_network_one_line_says_what_to_do(model, monkeypatch, refusal, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("AVLEN_TAGGER_URL", f"http://127.0.0.1:{closed.getsockname()[1]}/a")
        assert "set AVLEN_MODELS" in refusal("models", "tagger", "--fetch", tmp_path / "models")


def test_a_folder_that_was_fetched_into_serves_a_robot(model, avlen, tmp_path, monkeypatch):
    assert avlen("models", "tagger")[0]["path"] is None
    [row] = avlen("models", "tagger", "--fetch", tmp_path / "for the robot")
    model.path().unlink()
    monkeypatch.setenv("AVLEN_MODELS", str(tmp_path / "for the robot"))
    assert str(model.local()) == row["path"] and row["licence"] == "Apache-2.0"
