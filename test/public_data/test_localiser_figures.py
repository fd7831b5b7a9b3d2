"""The figures of docs/localiser.md. `pytest -s -m slow` prints them."""

import math

import numpy as np
import pytest
import soundfile
from clips import rows_of, scoring_clips
from scipy import signal

from avlen_core.agent.perception.recordings import locate
from avlen_core.audio.noise_floor import NoiseFloor
from avlen_core.audio.resampling import read_audio
from avlen_core.sim.backends import open_world
from avlen_core.sim.graph import State
from avlen_core.sim.seeds import Stream
from avlen_core.sim.soundscape import record
from avlen_core.types import SAMPLE_RATE, Ears
from avlen_core.world_options import WorldOptions

pytestmark = pytest.mark.slow
ANGLES = range(-90, 91, 5)


@pytest.fixture(scope="module")
def perception(checkpoint):
    return checkpoint.model.perception()


def folded_error(found, true):
    """Degrees, with front and back taken for one. Hearing nothing is the worst error."""
    if found is None:
        return 180
    found, true = (math.degrees(math.asin(math.sin(math.radians(x)))) for x in (found, true))
    return abs(found - true)


def median(name, errors):
    within = np.mean(np.less_equal(errors, 15))
    print(f"{name}: median {np.median(errors):.1f}°, {within:.0%} of {len(errors)} within 15°")
    return np.median(errors)


def at_the_head(data_sets, room, degrees, clip):
    """The files' angles are positive to the right."""
    [file] = (data_sets / "rooms" / room).glob(f"*s_{-degrees}deg_16k.wav")
    wet = signal.fftconvolve(clip[None], soundfile.read(file)[0].T)
    return (0.5 * wet / np.abs(wet).max()).astype("f4")


def draws(data_sets, rng, room, each):
    clips = scoring_clips(data_sets)
    for degrees in each * [*ANGLES]:
        clip = read_audio(clips[rng.integers(len(clips))]["file"])[0]
        audio = at_the_head(data_sets, room, degrees, clip)
        yield degrees, audio + 10 ** (-75 / 20) * rng.standard_normal(audio.shape, "f4")


@pytest.mark.parametrize("room", ["Anechoic", "Room_A"])
def test_a_measured_head(data_sets, perception, rng, room):
    errors = [
        folded_error(locate(audio, Ears(), perception).bearing_deg, degrees)
        for degrees, audio in draws(data_sets, rng, room, 4)
    ]
    assert median(room, errors) < 3


def test_bursts_with_digital_silence_between(data_sets, perception, rng):
    errors, gate = [], np.arange(2 * SAMPLE_RATE) % 8000 < 1600
    for degrees in ANGLES:
        audio = at_the_head(data_sets, "Room_A", degrees, rng.standard_normal(len(gate)))
        audio = audio[:, : len(gate)] * gate
        errors.append(folded_error(locate(audio, Ears(), perception).bearing_deg, degrees))
    assert median("bursts", errors) < 5


def test_ogg_at_a_low_bit_rate(data_sets, avlen, rng, tmp_path, capsys):
    for degrees, audio in draws(data_sets, rng, "Room_A", 1):
        soundfile.write(tmp_path / f"{degrees}.ogg", audio.T, SAMPLE_RATE)
    rows = avlen("listen", "--hearing", "small", *(tmp_path / f"{x}.ogg" for x in ANGLES))
    errors = [folded_error(x["bearing_deg"], y) for x, y in zip(rows, ANGLES, strict=True)]
    with capsys.disabled():
        assert median("Ogg at 16 kHz", errors) < 8


def test_a_real_fan_to_one_side_needs_the_gate(data_sets, perception, rng):
    fans = [x for x in rows_of(data_sets / "kitchen") if x["category"] == "stove-fan"]
    heard, gate = {level: [] for level in (-75, -65, -55)}, NoiseFloor(Ears(), quiet_db=-50)
    passed = 0
    for fan in fans:
        audio = at_the_head(data_sets, "Room_A", rng.choice(ANGLES), read_audio(fan["file"])[0])
        second = audio[:, 2 * SAMPLE_RATE : 3 * SAMPLE_RATE]
        for level, found in heard.items():
            scaled = second * np.float32(10 ** (level / 20) / (second.std() + 1e-9))
            found.append(perception.hear([scaled], [Ears()], [None])[0].audible > 0.5)
        passed += gate.hears(scaled)
    print(
        f"Of {len(fans)} fans, heard:", {level: int(sum(found)) for level, found in heard.items()}
    )
    print(f"With quiet_db above the loudest, {passed} pass the gate")
    assert passed < 0.5 * len(fans)


@pytest.mark.parametrize("acoustics", ["builtin", "soundspaces2"])
def test_a_source_in_the_same_room(perception, rng, acoustics):
    pytest.importorskip("rlr_audio_propagation")
    world, plain, errors = (
        open_world(WorldOptions(acoustics=acoustics)),
        open_world(WorldOptions()),
        [],
    )
    for index in range(100):
        episode, built = (
            x.episode("heard", 0, index, None, Stream.VALIDATION) for x in (world, plain)
        )
        graph, source = episode.scene.graph, episode.sources[0].position
        poses = (graph.pose(State(k, rng.integers(4))) for k in rng.permutation(len(graph.points)))
        in_sight = [
            pose
            for pose in poses
            if 1 < math.dist(pose[:2], source[:2]) < 6
            and np.allclose(built.scene.acoustics.apparent_source(source, pose), source[:2])
        ]
        for pose in in_sight[:8]:
            audio = record(
                episode.scene.acoustics, episode.sources, 1, pose, episode.conditions, rng
            )
            ahead, left = pose.to_local(*source[:2])
            found = locate(audio, Ears(), perception).bearing_deg
            errors.append(folded_error(found, math.degrees(math.atan2(left, ahead))))
    assert median(acoustics, errors) < 20
