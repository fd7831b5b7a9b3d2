"""The checks for sensors that lie, on real sensors' data."""

import math
from collections import Counter
from itertools import pairwise

import pytest
from kitchen import kitchen_frames
from test_localiser_figures import draws

from avlen_core.audio.wiring import wiring_fault
from avlen_core.robot.plausibility import DepthWatch, blindness, unit_fault

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("room", ["Anechoic", "Room_A"])
def test_miswiring_a_measured_head(data_sets, rng, room):
    named = Counter()
    for _, audio in draws(data_sets, rng, room, 8):
        hiss = 10 ** (-75 / 20) * rng.standard_normal(audio.shape)
        wirings = {
            "right": audio,
            "dead": audio * [[1], [0]] + hiss,
            "same": audio[[0, 0]] + hiss,
            "inverted": audio * [[1], [-1]],
        }
        named.update({name: bool(wiring_fault(x, None)) for name, x in wirings.items()}, all=1)
    print(room, dict(named))
    assert named["right"] <= 0.01 * named["all"] and named["inverted"] > 0.8 * named["all"]


def test_a_real_kitchens_depth_is_doubted_only_when_it_is_frozen(data_sets):

    frames, found = list(kitchen_frames(data_sets / "rgbd")), Counter()
    for (before, camera, start), (after, _, end) in pairwise(frames):
        assert not unit_fault(before.depth) and not blindness(before.depth, camera)
        for name, depth in (("true", after.depth), ("frozen", before.depth)):
            watch = DepthWatch()
            for picture, pose in ((before.depth, start), (depth, end), (depth, end)):
                watch.is_new(picture, camera, pose)
            found[name] += watch.frozen
        x, y, yaw = end.relative_to(start)
        found["moved"] += math.hypot(x, y) > 0.12 or abs(yaw) > 0.3
    print(dict(found))
    assert not found["true"] and found["frozen"] >= 0.9 * found["moved"] > 0
