"""The real architecture and tokenizer of ViT-B/32, at random weights."""

import json

import pytest
import torch
from safetensors.torch import save_file

from avlen_core.agent.text import load_text_encoder
from avlen_core.errors import UserError

open_clip = pytest.importorskip("open_clip", reason="needs the extra `clip`: see `make test-clip`")
MODEL, CPU = "ViT-B-32-quickgelu", torch.device("cpu")
TEXTS = ["turn left", "turn right at the sofa, then stop"]


@pytest.fixture(scope="module")
def clip():
    torch.manual_seed(0)
    return open_clip.create_model(MODEL).eval()


@pytest.fixture(scope="module")
def name(clip, tmp_path_factory):
    path = tmp_path_factory.mktemp("clip") / "random.safetensors"
    save_file(clip.state_dict(), path)
    return f"open_clip:{MODEL}/{path}"


def test_the_pooled_text_is_the_projected_end_of_text_vector(clip, name):
    encoder = load_text_encoder(name, CPU)
    expected = clip.encode_text(open_clip.tokenize(TEXTS))
    torch.testing.assert_close(torch.cat(encoder.pooled(TEXTS)), expected)
    tokens = encoder(TEXTS)
    assert [tuple(x.shape) for x in tokens] == [(4, 512), (10, 512)]
    ends = torch.stack([x[-1] for x in tokens])
    torch.testing.assert_close(ends @ clip.text_projection, expected, atol=1e-4, rtol=0)


def test_the_papers_weights_have_the_name_that_its_recipe_gives():
    assert "openai" in open_clip.list_pretrained_tags_by_model(MODEL)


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


def test_the_papers_follower_trains_on_clip(avlen, name, brief_recipe, tmp_path):
    options = "--preset", "paper", "--recipe", brief_recipe, "--text-encoder", name
    avlen("train", "--out", tmp_path, *options)
    assert json.loads((tmp_path / "config.json").read_text())["text_encoder"] == name
    [row] = avlen("follow", TEXTS[1], "--checkpoint", tmp_path)
    assert 1 <= len(row["actions"]) <= 3


def test_the_default_follower_takes_clip_too(avlen, name, tmp_path):
    options = "--from", "shipped", "--text-encoder", name, "--stage", "follower", "--scale", 1e-4
    avlen("train", "--out", tmp_path, *options)
    sizes = json.loads((tmp_path / "config.json").read_text())["sizes"]
    assert sizes["follower"]["text_width"] == 512
    assert len(avlen("follow", *TEXTS, "--checkpoint", tmp_path)) == 2
