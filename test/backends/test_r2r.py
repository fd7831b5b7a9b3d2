import json

import miniature
import pytest

from avlen_core.sim.backends import open_world
from avlen_core.train.language.pairs import read_pairs
from avlen_core.types import Camera
from avlen_core.world_options import WorldOptions


@pytest.fixture
def r2r(tmp_path):
    return miniature.write_r2r(tmp_path / "r2r")


@pytest.mark.parametrize("on_data", [False, True])
def test_chunks_become_moves(avlen, r2r, data, tmp_path, on_data):
    counts = avlen("pairs", r2r, "--out", tmp_path / "pairs.json", *["--data", data] * on_data)
    assert counts == {"pairs": 3, "chunks": 3, "scans": 1, "scans_without_graph": ["gamma"]}
    pairs = json.loads((tmp_path / "pairs.json").read_text())["pairs"]
    assert {pair["text"]: pair["actions"] for pair in pairs} == {
        "amble ahead": ["forward"],
        "turn right": ["right"],
        "amble to the pouffe and wait": ["forward", "forward", "forward", "stop"],
    }


def test_on_soundspaces_data_a_pair_shows_the_scans_pictures(r2r, data):
    pairs, _ = read_pairs(r2r, None, open_world(WorldOptions(data=str(data))))
    seen = [frame.colour[0, 0, :2].tolist() for frame in pairs[-1].walk(Camera())[1]]
    assert seen == [[5, 3], [6, 3], [7, 3], [8, 3], [8, 3]]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"new_instructions": "__import__('os').mkdir('ran')"}, "malformed"),
        ({"new_instructions": "[[['cut', 'sho"}, "item 0"),
        ({"chunk_view": [[[1, 2], [2, 2], [2, 4]]]}, "outside the path"),
        ({"path": ["v0", "v5", "nowhere"]}, "has no viewpoint nowhere"),
    ],
)
def test_a_faulty_path_is_named_and_runs_nothing(refusal, r2r, monkeypatch, change, cause):
    monkeypatch.chdir(r2r.parent)
    r2r.write_text(json.dumps([json.loads(r2r.read_text())[0] | change]))
    message = refusal("pairs", r2r)
    assert str(r2r) in message and cause in message and not (r2r.parent / "ran").exists()


def test_a_truncated_viewpoint_graph_is_named(refusal, r2r):
    graph = r2r.parent / "connectivity/alpha_connectivity.json"
    graph.write_text(graph.read_text()[:100])
    assert str(graph) in refusal("pairs", r2r)
