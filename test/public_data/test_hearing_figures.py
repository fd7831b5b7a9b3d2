"""The figures of docs/hearing.md. `pytest -s -m slow` prints them."""

from collections import defaultdict

import numpy as np
import pytest
from clips import rows_of, scoring_clips
from scipy import signal

from avlen_core.agent import Agent
from avlen_core.agent.perception.guard import Guard
from avlen_core.agent.perception.tagger import TaggerHearing, _loud_seconds
from avlen_core.audio.noise_floor import NoiseFloor
from avlen_core.audio.resampling import read_audio
from avlen_core.categories import UNKNOWN, category_of
from avlen_core.robot.config import RobotConfig
from avlen_core.sim.audio.synthesis import normalised
from avlen_core.sim.episodes import benchmark_episode
from avlen_core.sim.seeds import Stream
from avlen_core.sim.soundscape import noise_floor
from avlen_core.types import SAMPLE_RATE, Ears

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def clips(data_sets):
    return scoring_clips(data_sets)


def across_a_house(file, index, rng, stream=Stream.TEST):
    """(2, samples) as heard at the start of an episode."""
    episode = benchmark_episode("heard", 0, index, stream=stream)
    source, conditions = episode.sources[0], episode.conditions
    pose = episode.scene.graph.pose(episode.start)
    response = episode.scene.acoustics.impulse_response(
        source.position, pose, 1.25, conditions.hrtf
    )
    clip = normalised(read_audio(file).mean(axis=0)) * 10 ** (source.level_db / 20)
    noise = np.hstack([noise_floor(conditions, rng) for _ in range(5)])
    wet = signal.fftconvolve(np.resize(clip, noise.shape[1])[None], response)
    return (wet[:, : noise.shape[1]] + noise).astype("f4")


def scored(tagger, recordings, clips):
    found = [tagger.recognise(audio) for audio in recordings]
    right = np.array(
        [x.category == category_of(y["category"]) for x, y in zip(found, clips, strict=True)]
    )
    named = np.array([x.category != UNKNOWN for x in found])
    confidence = np.array([x.confidence for x in found])
    print(f"right {right.mean():.3f}, unknown {1 - named.mean():.3f} of {len(clips)}")
    for low, high in (0, 0.6), (0.6, 0.9), (0.9, 1.01):
        rows = named & (confidence >= low) & (confidence < high)
        said, was = confidence[rows].mean(), right[rows].mean()
        print(f"  {rows.sum()} at {said:.2f} are right for {was:.2f}")
    return right.mean()


def test_it_names_real_clips(tagger, clips):
    assert scored(tagger, [read_audio(x["file"]) for x in clips], clips) > 0.8


def test_it_names_them_across_a_house(tagger, clips, rng):
    heard = (across_a_house(x["file"], k, rng) for k, x in enumerate(clips))
    assert scored(tagger, heard, clips) > 0.55


def test_five_clips_teach_a_sound(data_sets, yamnet, clips, tmp_path):
    """Each sound's first five sources teach it. Every other source tests it."""
    rows, lessons = rows_of(data_sets / "kitchen"), defaultdict(dict)
    for row in rows:
        if len(lesson := lessons[row["category"]]) < 5:
            lesson.setdefault(row["source_id"], row["file"])
    for name, lesson in lessons.items():
        (folder := tmp_path / f"own {name}").mkdir()
        for file in lesson.values():
            (folder / file.name).symlink_to(file)
    (tagger := TaggerHearing()).teach(tmp_path)
    tests = [x for x in rows if x["source_id"] not in lessons[x["category"]]] + clips
    # One pass gives each sound's chance, which no other taught sound changes.
    windows = (_loud_seconds(read_audio(x["file"])[0], 120) for x in tests)
    chances = [tagger._chances(tagger._features(x), weights)[1] for x, weights in windows]
    figures = {}
    for name in lessons:
        said = np.array([x[f"own_{name.replace('-', '_')}"] >= 0.5 for x in chances])
        true = np.array([x["category"] == name for x in tests])
        others = ~true[: -len(clips)]
        figures[name] = (
            said[true].mean(),
            said[: -len(clips)][others].mean(),
            said[-len(clips) :].mean(),
        )
        print(name, true.sum(), np.round(figures[name], 3))
    recall, false, _ = mean = np.mean(list(figures.values()), axis=0)
    print("recall, false in the kitchen, false elsewhere:", mean.round(3))
    assert recall > 0.5 and false < 0.1


@pytest.mark.parametrize("background", ["sounds", "kitchen"])
def test_the_guard_starts_for_knocks_alone(data_sets, checkpoint, yamnet, clips, rng, background):
    """Ten minutes of other sounds, with each knock at three places of its own between them."""
    knocks = [x for x in rows_of(data_sets / "sounds") if x["category"] == "door_wood_knock"]
    others = rows_of(data_sets / "kitchen") if background == "kitchen" else clips
    others = list(rng.permutation([x for x in others if "door" not in x["category"]])[:120])
    order = [x for k, knock in enumerate(3 * knocks) for x in (*others[5 * k : 5 * k + 5], knock)]
    audio = np.hstack([across_a_house(x["file"], k, rng) for k, x in enumerate(order)])
    perception, ears = Agent(checkpoint, hearing="tagger").perception, Ears()
    guard, floor, starts = Guard(["door"], RobotConfig().guard_confidence), NoiseFloor(ears), []
    for end in range(SAMPLE_RATE, audio.shape[1], round(0.4 * SAMPLE_RATE)):
        floor.track(second := audio[:, end - SAMPLE_RATE : end], 0.4)
        if guard.listen(second if floor.hears(second) else None, 0.4, ears, perception):
            slots = {(end - k) // (5 * SAMPLE_RATE) for k in (1, SAMPLE_RATE)}
            starts.append(
                next((k for k in slots if order[k] in knocks), order[max(slots)]["category"])
            )
    caught, false = {x for x in starts if type(x) is int}, [x for x in starts if type(x) is str]
    print(f"{len(caught)} of {3 * len(knocks)} knocks, and {len(false)} false starts: {false}")
    assert len(caught) >= 12 and len(false) <= 12
