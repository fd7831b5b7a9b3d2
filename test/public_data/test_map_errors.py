"""The detector's errors on the map, as docs/sight.md defines them. `pytest -s` prints them."""

import os
from collections import Counter

import numpy as np
import pytest

from avlen_core.agent.mapping.surroundings import SURE
from avlen_core.categories import OBJECTS
from avlen_core.evaluation.trial import Settings, Trials
from avlen_core.types import Pose
from avlen_core.world_options import HABITAT_PYTHON, WorldOptions

pytestmark = pytest.mark.slow
STEPS, RANGE_METRES, LEAST_SHARE_OF_IMAGE, MARGIN_METRES = 70, 5, 0.01, 0.25


def was_in_view(landmark, clouds):
    return any(landmark.holds(x, 0.05).mean() >= LEAST_SHARE_OF_IMAGE for x in clouds)


def point_cloud(episode, pose):
    """(H, W, 3) in the scene's frame, and NaN out of range."""
    camera = episode.conditions.camera
    depth = episode.scene.sight.render(pose, camera).depth
    forward, left, up = camera.rays() * np.where(
        (depth > 0) & (depth < RANGE_METRES), depth, np.nan
    )
    return np.dstack([*pose.then(camera.offset).to_world(forward, left), up + camera.mount_height])


def tally(episode, path, metric_map):
    scores = metric_map.thing_scores()[:, : len(OBJECTS)]
    labelled = scores.max(axis=1, initial=0) > SURE
    names = np.array(OBJECTS)[scores[labelled].argmax(axis=1)]
    cells = np.column_stack(Pose(*path[0]).to_world(*metric_map.things.centres[labelled].T))
    objects = [x for x in episode.scene.landmarks if x.category in OBJECTS]
    gaps = [np.hypot(*(cells - cells.clip(x.footprint[:2], x.footprint[2:])).T) for x in objects]
    owns = np.array(gaps) <= MARGIN_METRES
    right = owns & np.array([names == x.category for x in objects])
    false = ~right.any(axis=0)
    counts = Counter(cells=len(cells), false_cells=int(false.sum()))
    clouds = [point_cloud(episode, pose) for pose in set(path)]
    for landmark, own, own_right in zip(objects, owns, right, strict=True):
        if was_in_view(landmark, clouds):
            wrong = "mislabelled" if (own & false).any() else "missed"
            counts.update(["objects", "correct" if own_right.any() else wrong])
    return counts


def shares(settings, searches):
    trials, counts = Trials(settings), Counter()
    for index in range(searches):
        record, _ = trials.play(index)
        counts += tally(trials.episode(index), record.path, trials.agent.search.memory.map)
    found = {x: counts[x] / counts["objects"] for x in ("correct", "missed", "mislabelled")}
    found["false_cells"] = counts["false_cells"] / counts["cells"]
    print(f"{counts['objects']} objects:", {name: f"{x:.0%}" for name, x in found.items()})
    return found


def test_in_generated_houses_most_objects_are_labelled_correctly(limit_steps):
    limit_steps(STEPS)
    found = shares(Settings(validation=True, sight="detector"), 8)
    assert found["correct"] > 0.6 and found["mislabelled"] < 0.15 and found["false_cells"] < 0.3


@pytest.mark.skipif(not os.environ.get(HABITAT_PYTHON), reason=f"needs {HABITAT_PYTHON}")
def test_in_the_artists_house_few_objects_are_mislabelled(data_sets, limit_steps):
    limit_steps(STEPS)
    house = data_sets / "house" / "small_house"
    world = WorldOptions(scene=f"{house}.stage_config.json", sources=f"{house}.sources.yaml")
    found = shares(Settings(world=world), 5)
    assert found["correct"] > 0.4 and found["mislabelled"] < 0.2
