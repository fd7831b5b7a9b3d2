import math
import pickle
import sys
from types import ModuleType

import miniature
import numpy as np
import pytest
from scipy import signal

from avlen_core.evaluation.metrics import Record
from avlen_core.sim.backends import open_world
from avlen_core.sim.backends.soundspaces1.stored import Observations
from avlen_core.sim.environment import Environment
from avlen_core.sim.seeds import Stream
from avlen_core.types import Action
from avlen_core.world_options import WorldOptions

F, L, R, STOP = Action.FORWARD, Action.LEFT, Action.RIGHT, Action.STOP


def episodes(data, split="unheard", stream=Stream.TEST, seed=0):
    world = open_world(WorldOptions(data=str(data)))
    return [world.episode(split, seed, k, None, stream) for k in range(world.count(split, stream))]


def first(data, category="chair", **options):
    return next(x for x in episodes(data, **options) if x.category == category)


def shown(environment):
    """The node and the yaw that the miniature drew into the picture."""
    node, quarter_turns, _ = environment.observation.frame.colour[0, 0].tolist()
    return node, 90 * quarter_turns


def expected(sound, second, receiver, source, yaw):
    response = miniature.response(receiver, source, -yaw % 360)
    return signal.fftconvolve(sound[None], response.T)[:, second * 16_000 :][:, :16_000]


def test_the_index_and_every_shard_are_played_once_in_an_order_that_the_seed_picks(data):
    orders = [[x.category for x in episodes(data, seed=seed)] for seed in range(4)]
    assert all(sorted(order) == ["chair"] * 2 + ["tv_monitor"] * 2 for order in orders)
    assert len(set(map(tuple, orders))) > 1


def test_moves_follow_the_graph_and_odometry_follows_rep_103(data):
    environment = Environment(first(data))
    assert shown(environment) == (0, 0)
    seen = []
    for action in (F, F, R, F, L):
        environment.step(action)
        seen.append(shown(environment))
    assert seen == [(5, 0), (5, 0), (5, 270), (6, 270), (6, 0)]
    assert environment.observation.odometry == pytest.approx((1, -1, 0), abs=1e-6)
    environment.step(L)
    assert environment.observation.odometry.yaw == pytest.approx(math.pi / 2)
    assert environment.observation.frame.depth == pytest.approx(np.full((128, 128), 2.6))


def test_a_rotation_is_read_with_w_last(data):
    assert shown(Environment(first(data, "tv_monitor"))) == (4, 270)


def test_a_source_on_the_left_is_heard_on_the_left(data, left_lead):
    world = open_world(WorldOptions(data=str(data)))
    scan = world.scan("alpha")
    part, sources = scan.part_around(0), {tuple(scan.points[k]): k for k in (0, 4, 5)}
    # The receiver and the source at each heading.
    places = [
        (list(part.numbers).index(node), tuple(scan.points[source]))
        for node, source in ((1, 0), (5, 0), (3, 4), (0, 5))
    ]
    assert min(left_lead(world.scene(scan, part, (), sources), places)) > 5


def test_the_sound_is_the_papers(data):
    """Whole seconds of the convolution, wrapping, for duration + 1 frames, then exact zeros."""
    environment, sound = Environment(first(data)), miniature.sound(900, 2.5)
    for second, yaw in zip((0, 1, 0, 1), (0, 90, 180, 270), strict=True):
        wanted = expected(sound, second, 0, 4, yaw)
        assert environment.observation.audio == pytest.approx(wanted, abs=1e-6)
        environment.step(L)
    assert not environment.observation.audio.any()


def test_a_distractor_repeats_its_first_second_and_stops_with_the_target(data):
    episode = first(data, split="distractor")
    environment = Environment(episode)
    environment.step(L)
    wanted = expected(miniature.sound(900, 2.5), 1, 0, 4, 90)
    wanted += expected(miniature.sound(3000, 2), 0, 0, miniature.DISTRACTOR_NODE, 90)
    assert environment.observation.audio == pytest.approx(wanted, abs=1e-6)
    for _ in range(3):
        environment.step(L)
    assert not environment.observation.audio.any() and episode.told_category == "chair"


@pytest.mark.parametrize(
    ("options", "tone"),
    [({"split": "heard"}, 500), ({"stream": Stream.VALIDATION}, 700), ({}, 900)],
)
def test_each_split_has_its_own_sounds(data, options, tone):
    audio = Environment(first(data, **options)).observation.audio
    assert np.abs(np.fft.rfft(audio[0])).argmax() == tone


def test_any_view_point_is_a_success_and_scores_use_the_files_figures(data):
    environment = Environment(first(data))
    for action in [
        *environment.episode.paths.follow(environment.state, 99)[1][:-1],
        L,
        L,
        L,
        L,
        STOP,
    ]:
        environment.step(action)
    outcome = environment.outcome
    assert shown(environment)[0] == 3 and (outcome.geodesic, outcome.sound_seconds) == (5, 3)
    scores = Record(0, "chair", outcome, ()).scores
    assert (scores["spl"], scores["sws"], scores["sna"]) == (1, 1, 11 / outcome.actions)


def test_only_the_files_that_an_episode_meets_are_read(own_data):
    wanted = "alpha/0/0_4.wav", "beta/0/0_4.wav"
    for path in own_data.glob("binaural_rirs/mp3d/*/*/*.wav"):
        if not str(path).endswith(wanted):
            path.unlink()
    assert Environment(first(own_data)).observation.audio.any()


@pytest.mark.parametrize("protocol", [2, 5])
def test_other_pickle_protocols_and_arrays_as_points_give_the_same(own_data, data, protocol):
    graph = miniature.graph()
    for node in graph:
        graph.nodes[node]["point"] = np.array(graph.nodes[node]["point"], "f4")
    pictures = {(np.int64(0), 0): miniature.picture(0, 0)}
    for scan in miniature.SCANS:
        (own_data / f"metadata/mp3d/{scan}/graph.pkl").write_bytes(pickle.dumps(graph, protocol))
        path = own_data / f"scene_observations/mp3d/{scan}.pkl"
        path.write_bytes(pickle.dumps(pictures, protocol))
    ours, theirs = (Environment(first(folder)) for folder in (own_data, data))
    assert np.array_equal(
        ours.episode.scene.graph.neighbours, theirs.episode.scene.graph.neighbours
    )
    assert np.array_equal(ours.observation.frame.colour, theirs.observation.frame.colour)


def test_eval_scores_the_shipped_agent_and_refuses_to_count_an_episode_twice(
    avlen, refusal, data, limit_steps
):
    limit_steps(8)
    world = "--data", data, "--sight", "segmenter", "--hearing", "small"
    scores = avlen("eval", *world, "--split", "distractor", "--episodes", 4)
    assert (scores["episodes"], scores["mean_geodesic"]) == (4, 5.5)
    assert "has 4 episodes" in refusal("eval", *world, "--episodes", 5)


def test_pictures_that_went_through_habitats_sensors_come_back_in_metres(tmp_path, monkeypatch):
    module = ModuleType("habitat.core.simulator")
    module.Observations = type("Observations", (dict,), {"__module__": module.__name__})
    for name in ("habitat", "habitat.core", module.__name__):
        monkeypatch.setitem(sys.modules, name, module)
    depth = np.full((128, 128, 1), 0.25, "f4")
    depth[0] = 1
    seen = module.Observations(rgb=np.zeros((128, 128, 3), "u1"), depth=depth)
    (path := tmp_path / "scan.pkl").write_bytes(pickle.dumps({(3, 90): seen}))
    metres = Observations(path).frame(3, 90).depth
    assert (metres[1:] == 2.5).all() and not metres[0].any()
