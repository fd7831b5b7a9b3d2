import math

import numpy as np
import pyroomacoustics
import pytest
from pyroomacoustics.experimental import measure_rt60
from scipy import signal

from avlen_core.sim.conditions import Conditions
from avlen_core.sim.house.acoustics import HouseAcoustics
from avlen_core.sim.house.floorplan import Doorway, Floorplan, Room
from avlen_core.sim.hrtf import LEAD, microphones, model_head
from avlen_core.sim.soundscape import Source, heard_second, record
from avlen_core.types import SAMPLE_RATE, SPEED_OF_SOUND, Pose

HEIGHT = 1.25


def box(width, length, ceiling, absorption):
    bounds = (0, 0, width, length)
    plan = Floorplan((Room("living", bounds, bounds),), (), ceiling)
    return HouseAcoustics(plan, np.full((1, 2), absorption))


def two_rooms(absorption):
    """Side by side along x. The doorway is at (5, 7)."""
    rooms = tuple(Room("living", b, b) for b in ((0, 0, 5, 8), (5, 0, 10, 8)))
    plan = Floorplan(rooms, (Doorway(0, 5, 6.5, 7.5, (0, 1)),), 2.7)
    return HouseAcoustics(plan, np.full((2, 2), absorption))


def energy(response):
    return float(np.square(response).sum())


@pytest.mark.parametrize("quarter_turns", range(4))
def test_a_source_on_the_left_is_heard_on_the_left_at_every_heading(quarter_turns):
    pose = Pose(5, 5, quarter_turns * math.pi / 2)
    source = (*pose.to_world(0, 2), HEIGHT)
    left, right = box(10, 10, 3, 0.6).impulse_response(source, pose, HEIGHT, model_head())
    assert energy(left) > 2 * energy(right)
    assert np.abs(left).argmax() < np.abs(right).argmax()


def test_in_a_dead_room_the_level_halves_with_each_doubling_of_distance():
    room, ears = box(20, 20, 3, 0.9999), microphones(0.1)
    near, far = (
        room.impulse_response((5 + metres, 10, HEIGHT), Pose(5, 10), HEIGHT, ears)
        for metres in (1, 4)
    )
    assert near[0].sum() == pytest.approx(1, abs=0.05)
    assert far[0].sum() == pytest.approx(1 / 4, abs=0.02)
    later = int(np.abs(far[0]).argmax()) - int(np.abs(near[0]).argmax())
    assert later == pytest.approx(3 / SPEED_OF_SOUND * SAMPLE_RATE, abs=1)


@pytest.mark.parametrize(
    ("size", "absorption"), [((4, 5, 2.7), 0.2), ((3, 3, 2.5), 0.15), ((5, 6, 3), 0.3)]
)
def test_reverberation_time_agrees_with_pyroomacoustics(size, absorption):
    source, ears = (1.1, 0.9, 1.0), (size[0] - 1.2, size[1] - 0.8, HEIGHT)
    theirs = pyroomacoustics.ShoeBox(
        size, SAMPLE_RATE, materials=pyroomacoustics.Material(absorption), max_order=50
    )
    theirs.add_source(source).add_microphone(ears).compute_rir()
    ours = box(*size, absorption).impulse_response(
        source, Pose(*ears[:2]), HEIGHT, microphones(0.1)
    )
    times = [measure_rt60(r, SAMPLE_RATE, decay_db=20) for r in (ours[0], theirs.rir[0][0])]
    assert times[0] == pytest.approx(times[1], rel=0.2)


def test_sound_from_the_next_room_comes_through_the_doorway():
    # The source is straight ahead behind the wall, and the doorway is off to the left.
    rooms, source, pose = two_rooms(0.9), (8, 4, HEIGHT), Pose(3, 4, 0)
    response = rooms.impulse_response(source, pose, HEIGHT, microphones(0.2))
    x, y = rooms.apparent_source(source, pose)
    assert x == pytest.approx(5) and 6.5 <= y <= 7.5
    left, right = np.abs(response).argmax(axis=1)
    way_round = math.dist(source[:2], (x, y)) + math.dist((x, y), pose[:2])
    assert (left + right) / 2 - LEAD == pytest.approx(
        way_round / SPEED_OF_SOUND * SAMPLE_RATE, abs=12
    )
    lead = 0.2 * math.sin(math.atan2(y - pose.y, x - pose.x)) / SPEED_OF_SOUND * SAMPLE_RATE
    assert right - left == pytest.approx(lead, abs=1.5)


def test_a_wall_leaks_weakly_and_mostly_at_low_frequencies():
    response = two_rooms(0.9).impulse_response((6, 1, HEIGHT), Pose(4, 1), HEIGHT, microphones(0.1))
    through_wall = response[0, : round(6 / SPEED_OF_SOUND * SAMPLE_RATE)]
    low, high = 20 * np.log10(2 * np.abs(signal.freqz(through_wall, worN=[60, 4000], fs=16e3)[1]))
    assert -30 < low < -20 and high < low - 10


@pytest.mark.parametrize("second", [0, 1, 3])
def test_a_second_is_a_slice_of_the_whole_convolution(rng, second):
    clip, response = rng.standard_normal(21_000, "f4"), rng.standard_normal((2, 3_000), "f4") / 50
    whole = signal.fftconvolve(np.tile(clip, 4)[None], response)
    expected = whole[:, second * SAMPLE_RATE : (second + 1) * SAMPLE_RATE]
    np.testing.assert_allclose(heard_second(clip, second, response), expected, atol=1e-3)


def test_after_the_sound_there_is_only_the_noise_floor(rng):
    source = Source((2, 2, HEIGHT), rng.standard_normal(SAMPLE_RATE, "f4"), -30, seconds=5)
    during, after = (
        20 * np.log10(record(box(5, 5, 3, 0.3), [source], s, Pose(3, 3), Conditions(), rng).std())
        for s in (4, 5)
    )
    assert during > -35 and after == pytest.approx(Conditions().noise_floor_db, abs=1)
