"""The options of `eval` that make an episode harder, and change nothing else."""

import json

import numpy as np
import pytest

from avlen_core.categories import DOORWAY, FLOOR, OBJECTS, WALL
from avlen_core.evaluation.benchmark import read_results
from avlen_core.evaluation.trial import Settings, Trials
from avlen_core.sim.environment import Environment
from avlen_core.sim.episodes import benchmark_episode
from avlen_core.sim.overrides import with_pictures, with_sound
from avlen_core.types import Action

THINGS = len(OBJECTS)


@pytest.fixture(scope="module")
def episode():
    return benchmark_episode("distractor", 0, 0)


def labels_under(control, episode):
    """Of one picture with objects in it, looked at twice."""
    world = Environment(episode)
    while world.distance > 3:
        world.step(world.directions(1)[1][0])
    perception = Trials(Settings(control=control, feedback="none")).agent.perception
    views = perception.look([world.observation.frame] * 2, [world.rig.camera] * 2)
    return [view.labels for view in views]


def test_no_labels_leaves_walls_and_floor(episode):
    (plain, _), (spoilt, _) = (labels_under(x, episode) for x in (None, "no-labels"))
    assert plain[..., :THINGS].max() > 0.9 and not spoilt[..., : DOORWAY + 1].any()
    assert np.array_equal(spoilt[..., WALL], plain[..., WALL])
    assert np.allclose(spoilt[..., FLOOR], 1 - plain[..., WALL], atol=0.01)


def test_wrong_labels_permutes_the_objects_anew_in_each_picture(episode):
    (plain, _), (first, second) = (labels_under(x, episode) for x in (None, "wrong-labels"))
    assert not np.array_equal(first, plain) and not np.array_equal(first, second)
    assert np.array_equal(first[..., THINGS:], plain[..., THINGS:])
    assert np.array_equal(np.sort(first[..., :THINGS]), np.sort(plain[..., :THINGS]))


def test_wrong_labels_depend_only_on_the_episode_and_spare_the_oracle(limit_steps):
    limit_steps(25)
    asking = {"trigger": "random", "budget": 17}
    trials = Trials(Settings(control="wrong-labels", **asking))
    (first, turns), (again, turns_again) = trials.play(1), trials.play(1)
    assert first == again
    assert np.array_equal(turns[-1].belief.chances, turns_again[-1].belief.chances)
    assert first.dialogue[0].answer == Trials(Settings(**asking)).play(1)[0].dialogue[0].answer


def test_the_floor_and_the_duration_change_nothing_else(episode):
    changed = with_sound(episode, -55.0, 500)
    assert [x.seconds for x in changed.sources] == [500, episode.sources[1].seconds]
    assert all(x.clip is y.clip for x, y in zip(changed.sources, episode.sources, strict=True))
    brief = with_sound(benchmark_episode("heard", 0, 0), -55.0, 1)
    (world := Environment(brief)).step(Action.LEFT)
    assert 20 * np.log10(world.observation.audio.std()) == pytest.approx(-55, abs=1)


def test_results_record_them(avlen, refusal, tmp_path, limit_steps):
    limit_steps(3)
    options = "--noise-floor=-55", "--sound-seconds", 500, "--out", tmp_path / "out.json"
    avlen("eval", "--episodes", 1, "--feedback", "none", *options)
    settings = json.loads((tmp_path / "out.json").read_bytes())["settings"]
    assert (settings["noise_floor"], settings["sight"]) == (-55, "segmenter")
    assert read_results(tmp_path / "out.json")[0].outcome.sound_seconds == 500
    assert "from -120.0 to -10.0" in refusal("eval", "--noise-floor", 55)


def test_more_pixels_keep_the_rays_that_the_camera_had(episode):
    plain, fine = (Environment(with_pictures(episode, x)).observation for x in (None, 400))
    assert fine.frame.depth.shape == (448, 448) and np.array_equal(plain.audio, fine.audio)
    assert np.isclose(fine.frame.depth[3::7, 3::7], plain.frame.depth, 1e-3).mean() > 0.995
