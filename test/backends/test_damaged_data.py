import gzip
import json
import os
import pickle
import shutil

import miniature
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import wavfile

from avlen_core.cli import main
from avlen_core.errors import UserError
from avlen_core.sim.backends import open_world
from avlen_core.sim.backends.soundspaces1.layout import Layout
from avlen_core.sim.backends.soundspaces1.pickles import read_pickle
from avlen_core.sim.backends.soundspaces1.scan import Scan
from avlen_core.sim.environment import Environment
from avlen_core.sim.seeds import Stream
from avlen_core.world_options import WorldOptions

EPISODES = "datasets/semantic_audionav/mp3d/v1/test"
GRAPH, PICTURES = "metadata/mp3d/beta/graph.pkl", "scene_observations/mp3d/beta.pkl"
RESPONSE, SHARD = "binaural_rirs/mp3d/beta/0/0_4.wav", f"{EPISODES}/content/beta.json.gz"
POINTS, SOUND = "metadata/mp3d/beta/points.txt", "sounds/semantic_splits/test/chair.wav"


def begin_all(data):
    world = open_world(WorldOptions(data=str(data)))
    return [Environment(world.episode("unheard", 0, k, None, Stream.TEST)) for k in range(4)]


@pytest.fixture
def problems(capsys):
    def check(data, *options):
        status = main(["check", "--data", str(data), "--json", *options])
        found = json.loads(capsys.readouterr().out)["problems"]
        assert status == bool(found)
        return found

    return check


def test_a_whole_folder_has_no_problem(avlen, data):
    found = avlen("check", "--data", data, "--deep")
    assert found["problems"] == [] and set(found["episodes"].values()) == {4}


@pytest.mark.parametrize("name", [GRAPH, POINTS, PICTURES, SOUND, f"{EPISODES}/test.json.gz"])
def test_a_missing_file_is_named(own_data, problems, name):
    (own_data / name).unlink()
    assert problems(own_data) == [f"{own_data / name} is missing"]
    with pytest.raises(UserError, match=f"{name} is missing"):
        begin_all(own_data)


def test_missing_responses_are_counted(own_data, problems):
    for path in own_data.glob("binaural_rirs/mp3d/beta/0/*_4.wav"):
        path.unlink()
    shutil.rmtree(own_data / "binaural_rirs/mp3d/alpha/90")
    absent, lacking = problems(own_data)
    assert absent.endswith("alpha/90 is missing")
    assert lacking.endswith("beta/0 lacks 0_4.wav, 1_4.wav, 3_4.wav and 5 more")
    with pytest.raises(UserError, match="0_4.wav is missing|4_0.wav is missing"):
        begin_all(own_data)


@pytest.mark.parametrize("name", [GRAPH, POINTS, PICTURES, SHARD, SOUND])
@pytest.mark.parametrize("kept", [0, 0.4])
def test_a_truncated_file_is_named(own_data, problems, name, kept):
    path = own_data / name
    os.truncate(path, int(path.stat().st_size * kept))
    assert any(name in problem for problem in problems(own_data, "--deep"))
    with pytest.raises(UserError, match=name):
        begin_all(own_data)


@pytest.mark.parametrize("size", [0, 30, 858])
def test_a_damaged_response_is_named_and_played_as_silence(own_data, problems, caplog, size):
    os.truncate(own_data / RESPONSE, size)
    assert problems(own_data) == [] and RESPONSE in problems(own_data, "--deep")[0]
    assert sum(not x.observation.audio.any() for x in begin_all(own_data)) == 1
    assert RESPONSE in caplog.text


def test_an_empty_response_is_silence_and_no_fault(own_data, problems):
    wavfile.write(own_data / RESPONSE, 16_000, np.zeros((0, 2), "f4"))
    assert problems(own_data, "--deep") == []
    assert sum(not x.observation.audio.any() for x in begin_all(own_data)) == 1


@pytest.mark.parametrize("name", [GRAPH, PICTURES])
def test_a_pickle_runs_no_code(own_data, tmp_path, name):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    (own_data / name).write_bytes(pickle.dumps(Trap()))
    with pytest.raises(UserError, match=f"{name}.*mkdir, which is not allowed"):
        begin_all(own_data)
    assert not (tmp_path / "ran").exists()


def test_a_pickle_makes_no_array_of_objects(tmp_path):
    (tmp_path / "a.pkl").write_bytes(pickle.dumps(np.array([None])))
    with pytest.raises(UserError, match="not numbers"):
        read_pickle(tmp_path / "a.pkl")


def test_a_graph_with_changed_bytes_is_read_or_named(own_data):
    whole = (own_data / GRAPH).read_bytes()

    @given(st.integers(0, len(whole) - 1), st.integers(0, 255))
    def check(place, byte):
        (own_data / GRAPH).write_bytes(whole[:place] + bytes([byte]) + whole[place + 1 :])
        try:
            assert len(Scan(Layout(own_data), "beta").nodes)
        except UserError as error:
            assert GRAPH in str(error)

    check()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"sound_id": "../../../secret.wav"}, "not a path within the data"),
        ({"start_position": [0, 0]}, "item 0"),
        ({"start_position": [9, 9, 9]}, "at no node"),
        ({"start_position": miniature.place(10)}, "no view point can be reached"),
        ({"object_category": "dragon"}, "21 categories"),
        ({"duration": -4}, "out of range"),
        ({"goals": []}, "item 0"),
        ({"info": {}}, "has no 'num_action'"),
    ],
)
def test_a_faulty_episode_is_named(own_data, change, cause):
    shard = [miniature.episode(k, "beta", "test") for k in (0, 1)]
    miniature.write_episodes(own_data / SHARD, [shard[0] | change, shard[1]])
    with pytest.raises(UserError, match=f"{SHARD}.*{cause}"):
        begin_all(own_data)


def test_shards_are_found_where_the_index_says(own_data):
    index = own_data / EPISODES / "test.json.gz"
    (index.parent / "content").rename(index.parent / "parts")
    listed = json.loads(gzip.decompress(index.read_bytes()))["episodes"]
    miniature.write_episodes(index, listed, content_scenes_path="{data_path}/parts/{scene}.json.gz")
    assert open_world(WorldOptions(data=str(own_data))).count("heard", Stream.TEST) == 4
