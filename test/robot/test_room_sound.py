import numpy as np
import pyroomacoustics
import pytest
from scipy import signal

from avlen_core.audio.noise_floor import NoiseFloor
from avlen_core.robot.clap import clap_lead, judge_claps
from avlen_core.sim.sounds import UNHEARD_VARIANTS, synthesise
from avlen_core.types import Ears


@pytest.fixture
def hiss(rng):
    return lambda db: (
        10 ** (db / 20) * signal.lfilter([0.6], [1, -0.8], rng.standard_normal((2, 16_000)))
    )


def test_a_noisy_room_is_not_a_sound(hiss):
    floor = NoiseFloor(Ears(0.12))
    for _ in range(20):
        floor.track(second := hiss(-45))
        assert not floor.gated(second).any()


@pytest.mark.parametrize("sound", ["vacuum_cleaner", "pouring_water"])
@pytest.mark.parametrize("from_the_start", [False, True])
def test_the_floor_does_not_swallow_a_steady_source(hiss, sound, from_the_start):
    floor, clip = NoiseFloor(Ears(0.12)), synthesise(sound, UNHEARD_VARIANTS[0])[16_000:32_000]
    source = 10 ** (-45 / 20) * np.stack([clip, np.roll(clip, 3)]) / clip.std()
    if not from_the_start:
        floor.track(hiss(-55))
    for _ in range(10):
        floor.track(source + hiss(-55), elapsed=60)
    assert floor.hears(source + hiss(-55)) and not floor.hears(hiss(-55))


@pytest.mark.parametrize(("spacing", "rate"), [(0.06, 16_000), (0.2, 48_000)])
def test_a_clap_in_a_room_gives_the_spacing_and_the_side(rng, spacing, rate):
    room = pyroomacoustics.ShoeBox(
        (5, 4, 2.6), rate, materials=pyroomacoustics.Material(0.3), max_order=5
    )
    clap = np.r_[
        np.zeros(rate // 2),
        rng.standard_normal(rate // 2) * np.exp(-np.arange(rate // 2) / rate / 0.004),
    ]
    room.add_source((2, 3, 1), clap)
    room.add_microphone_array(np.c_[(2, 2 + spacing / 2, 1), (2, 2 - spacing / 2, 1)])
    room.simulate()
    noise = 1e-3 * rng.standard_normal((2, rate))
    heard = room.mic_array.signals[:, :rate] + noise
    left, swapped = clap_lead(heard, rate), clap_lead(heard[::-1], rate)
    assert left == pytest.approx(spacing, abs=0.005) and clap_lead(noise, rate) is None
    assert judge_claps([left], spacing).good and "swapped" in judge_claps([swapped], spacing).text
    assert "set microphone_spacing" in judge_claps([left], 0.12).text
