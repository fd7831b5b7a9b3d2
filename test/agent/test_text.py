import os
import shutil

import pytest
import torch

from avlen_core.agent.language import text_encoders
from avlen_core.agent.language.text_encoders import (
    DEFAULT_TEXT_ENCODER,
    FOLDER_VARIABLE,
    load_text_encoder,
)
from avlen_core.errors import UserError
from avlen_core.pretrained import TEXT_ENCODER

CPU = torch.device("cpu")


@pytest.fixture
def vectors(tmp_path):
    def load(text, encoding="utf-8", newline="\n"):
        (tmp_path / "words.txt").write_text(text, encoding, newline=newline)
        return load_text_encoder(f"vectors:{tmp_path / 'words.txt'}", CPU)

    return load


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_word_vectors_keep_the_order_and_give_zeros_for_other_words(vectors, encoding, newline):
    encoder = vectors("turn 1 2\nleft 3 4\n\n, 5 6\n", encoding, newline)
    [words] = encoder.pooled(["Turn LEFT, robot"])
    assert words.tolist() == [[1, 2], [3, 4], [5, 6], [0, 0]]


@pytest.mark.parametrize(
    ("text", "encoding", "message"),
    [
        ("links 1 2", "utf-8", "must be English"),
        ("left 1 2", "utf-16", "not UTF-8"),
        ("left 1 2\nturn 1", "utf-8", "'turn' is not 2 numbers"),
    ],
)
def test_wrong_word_vectors_are_explained(vectors, text, encoding, message):
    with pytest.raises(UserError, match=message):
        vectors(text, encoding)(["turn left"])


def test_another_text_encoder_starts_a_new_follower_and_keeps_the_rest(avlen, tmp_path):
    (tmp_path / "words.txt").write_text("left 1 0 0\nright 0 1 0\n")
    options = "--text-encoder", f"vectors:{tmp_path / 'words.txt'}", "--out", tmp_path / "run"
    trained = avlen("train", "--from", "shipped", *options, "--stage", "follower", "--scale", 1e-4)
    assert {"navigator", "follower"} <= set(trained["networks"])
    [row] = avlen("follow", "turn left", "--checkpoint", tmp_path / "run")
    assert row["instruction"] == "turn left"


def test_a_folder_can_stand_in_for_the_hub(checkpoint, tmp_path, monkeypatch):
    [wanted] = checkpoint.model.text_encoder(["left"])
    cached = TEXT_ENCODER.path()
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(UserError, match=f"copy some/model from Hugging Face.*{FOLDER_VARIABLE}"):
        load_text_encoder("some/model", CPU)
    for name in ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"):
        shutil.copy(cached / name, tmp_path)
    for name in ("some/model", DEFAULT_TEXT_ENCODER):
        assert torch.allclose(load_text_encoder(name, CPU)(["left"])[0], wanted, atol=1e-5)
    os.truncate(tmp_path / "model.safetensors", 1000)
    with pytest.raises(UserError, match="cannot load the text encoder"):
        load_text_encoder(DEFAULT_TEXT_ENCODER, CPU)


def test_with_no_cache_and_no_network_one_line_says_what_to_download(avlen_offline, tmp_path):
    result = avlen_offline("follow", "left", HF_HUB_CACHE=str(tmp_path), **{FOLDER_VARIABLE: ""})
    [line] = result.stderr.splitlines()
    assert result.returncode == 2 and f"copy {DEFAULT_TEXT_ENCODER} from Hugging Face" in line


def test_the_default_encoder_gives_what_transformers_does():
    plain = text_encoders._HubModel(DEFAULT_TEXT_ENCODER, str(TEXT_ENCODER.path()), CPU)
    texts = ["", "Turn LEFT, s'il vous plaît 👍", "向左转 [SEP]", "go on, " * 42, ";" * 300]
    for ours, theirs in zip(
        load_text_encoder(DEFAULT_TEXT_ENCODER, CPU)(texts), plain(texts), strict=True
    ):
        assert ours.shape == theirs.shape and torch.allclose(ours, theirs, atol=1e-5)
