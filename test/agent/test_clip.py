"""CLIP's ViT-B/32, with OpenAI's weights. The first run downloads them."""

import json
import os

import pytest
import torch
from safetensors.torch import save_file

from avlen_core.agent.language.text_encoders import load_text_encoder
from avlen_core.errors import UserError
from avlen_core.train.recipe import read_recipe

open_clip = pytest.importorskip("open_clip", reason="needs the extra `clip`: see `make test-clip`")
MODEL, CPU = "ViT-B-32-quickgelu", torch.device("cpu")
NAME = read_recipe("paper", None).text_encoder
TEXTS = ["turn left", "turn right at the sofa, then stop"]


@pytest.fixture(scope="module")
def clip():
    return open_clip.create_model(MODEL, "openai").eval()


def test_the_pooled_text_is_the_projected_end_of_text_vector(clip):
    encoder = load_text_encoder(NAME, CPU)
    expected = clip.encode_text(open_clip.tokenize(TEXTS))
    torch.testing.assert_close(torch.cat(encoder.pooled(TEXTS)), expected)
    tokens = encoder(TEXTS)
    assert [tuple(x.shape) for x in tokens] == [(4, 512), (10, 512)]
    ends = torch.stack([x[-1] for x in tokens])
    torch.testing.assert_close(ends @ clip.text_projection, expected, atol=1e-4, rtol=0)


def test_weights_may_come_from_a_file_and_a_truncated_one_is_refused(clip, tmp_path):
    save_file(clip.state_dict(), path := tmp_path / "clip.safetensors")
    [pooled] = load_text_encoder(f"open_clip:{MODEL}/{path}", CPU).pooled(TEXTS[:1])
    torch.testing.assert_close(pooled, clip.encode_text(open_clip.tokenize(TEXTS[:1])))
    os.truncate(path, 1000)
    with pytest.raises(UserError, match="cannot load CLIP's weights"):
        load_text_encoder(f"open_clip:{MODEL}/{path}", CPU)


def test_cached_weights_need_no_network(clip, avlen_offline, tmp_path):
    options = "--from", "shipped", "--text-encoder", NAME, "--stage", "follower", "--scale", 1e-4
    result = avlen_offline("train", "--out", tmp_path, *options)
    assert result.returncode == 0 and "Retrying" not in result.stderr


def test_with_no_cache_and_no_network_one_line_says_what_to_download(avlen_offline, tmp_path):
    options = "--preset", "paper", "--out", tmp_path / "run"
    result = avlen_offline("train", *options, HF_HUB_CACHE=str(tmp_path))
    [line] = result.stderr.splitlines()
    assert result.returncode == 2 and "Download timm/vit_base_patch32_clip_224.openai" in line


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ("ViT-B-33/openai", "unknown CLIP model"),
        (f"{MODEL}/weights.pt", "unknown CLIP weights"),
        (f"{MODEL}/missing.safetensors", "cannot load CLIP's weights"),
    ],
)
def test_a_wrong_name_is_explained(wrong, message):
    with pytest.raises(UserError, match=message):
        load_text_encoder(f"open_clip:{wrong}", CPU)


def test_the_papers_follower_trains_on_clip(avlen, brief_recipe, tmp_path):
    options = "--preset", "paper", "--recipe", brief_recipe, "--text-encoder", NAME
    avlen("train", "--out", tmp_path, *options)
    assert json.loads((tmp_path / "config.json").read_text())["text_encoder"] == NAME
    [row] = avlen("follow", TEXTS[1], "--checkpoint", tmp_path)
    assert 1 <= len(row["actions"]) <= 3


def test_the_default_follower_takes_clip_too(avlen, tmp_path):
    options = "--from", "shipped", "--text-encoder", NAME, "--stage", "follower", "--scale", 1e-4
    avlen("train", "--out", tmp_path, *options)
    sizes = json.loads((tmp_path / "config.json").read_text())["sizes"]
    assert sizes["follower"]["text_width"] == 512
    assert len(avlen("follow", *TEXTS, "--checkpoint", tmp_path)) == 2
