"""Against real habitat-sim, in the Python that AVLEN_HABITAT_PYTHON names."""

import gc
import json
import math
import shutil
from dataclasses import replace

import numpy as np
import pytest
import trimesh

from avlen_core.errors import UserError
from avlen_core.sim.backends import open_world
from avlen_core.sim.backends.axes import from_z_up, to_habitat
from avlen_core.sim.backends.habitat.sight import HabitatSight, habitat
from avlen_core.sim.environment import Environment
from avlen_core.sim.episodes import benchmark_episode
from avlen_core.sim.graph import State
from avlen_core.sim.seeds import Stream
from avlen_core.types import Action, Camera, Pose
from avlen_core.world_options import WorldOptions

pytestmark = pytest.mark.usefixtures("habitat_python", "engine")

# In a Z-up file's axes: a room of 8 by 5 m, with a fridge in it.
ROOM, FRIDGE = [(0, 0, 0), (8, 5, 2.6)], [(6.5, 3.5, 0), (7.9, 4.9, 0.8)]


def furnished_room(colours=None):
    room, fridge = (trimesh.creation.box(bounds=bounds) for bounds in (ROOM, FRIDGE))
    room.invert()
    for part, colour in zip((room, fridge), colours or (), strict=False):
        part.visual.vertex_colors = colour
    return trimesh.util.concatenate([room, fridge])


def scene_of(path, **options):
    world = open_world(WorldOptions(scene=str(path), **options))
    return world.scene(world.scenes[0])


def assert_has_the_fridge(scene):
    [fridge] = scene.landmarks
    assert fridge.category == "fridge" and len(fridge.view_points)
    assert fridge.position == pytest.approx(from_z_up(np.mean(FRIDGE, axis=0)), abs=0.05)


@pytest.fixture(autouse=True)
def hand_workers_on():
    """A new one takes many seconds to start."""
    gc.collect()


@pytest.fixture(scope="module")
def house():
    return benchmark_episode("heard", 0, 0).scene


@pytest.fixture(scope="module")
def surveyed(exported):
    return scene_of(exported)


def test_depth_agrees_with_the_built_in_renderer(house, surveyed, rng):
    errors, shades = [], []
    for camera in (Camera(), Camera.from_fov(96, 54, 69, 0.3, 0.15)):
        for node in rng.choice(len(house.graph.points), 20):
            pose = Pose(*house.graph.points[node], rng.uniform(0, math.tau))
            ours, theirs = (scene.sight.render(pose, camera) for scene in (house, surveyed))
            errors.append(np.abs(ours.depth - theirs.depth).ravel())
            shades.append(np.abs(ours.colour.astype(int) - theirs.colour).mean())
    print(f"within 2 cm: {(np.concatenate(errors) < 0.02).mean():.2%}")
    assert (np.concatenate(errors) < 0.02).mean() >= 0.99 and np.mean(shades) < 30


def test_the_navmesh_gives_the_graph_and_view_points_of_the_house(house, surveyed):
    def places(scene, nodes=slice(None)):
        return set(map(tuple, scene.graph.points[nodes].round(2)))

    assert len(places(house) & places(surveyed)) > 0.95 * len(places(house) | places(surveyed))
    shared = total = 0
    for theirs in surveyed.landmarks:
        ours = min(house.landmarks, key=lambda x: math.dist(x.position, theirs.position))
        a, b = places(house, ours.view_points), places(surveyed, theirs.view_points)
        shared, total = shared + len(a & b), total + len(a | b)
    assert shared > 0.9 * total


def test_left_is_left_for_eyes_ears_and_odometry(tmp_path, left_lead):
    furnished_room().export(path := tmp_path / "room.glb")
    episode = open_world(WorldOptions(scene=str(path))).episode("heard", 0, 0, None, Stream.TEST)
    scene = episode.scene
    [node] = scene.graph.nearest(from_z_up([(3, 2.5, 0)])[:, :2])
    poses = [scene.graph.pose(State(node, heading)) for heading in range(4)]
    assert min(left_lead(scene, [(node, (*pose.to_world(0, 1.5), 1.2)) for pose in poses])) > 5
    # The file's +x is to the right of heading 0, and 8 m long.
    depths = [scene.sight.render(pose, Camera()).depth[32, 32] for pose in poses]
    assert (depths[1], depths[3]) == pytest.approx((-poses[0].y, 8 + poses[0].y), abs=0.02)
    environment = Environment(replace(episode, start=State(node, 0)))
    for action in (Action.FORWARD, Action.LEFT, Action.FORWARD):
        environment.step(action)
    assert environment.observation.odometry == pytest.approx((1, 1, math.pi / 2))


def test_matterport3d_annotations_become_sources(tmp_path):
    furnished_room().export(path := tmp_path / "room.glb")
    centre, radii = (
        " ".join(map(str, x)) for x in (np.mean(FRIDGE, 0), np.ptp(FRIDGE, axis=0) / 2)
    )
    box = "0 0 0 8 5 2.6 0 0 0 0 0"
    lines = [
        "ASCII 1.1",
        f"H room - 0 0 0 0 0 1 1 1 0 1 0 0 0 0 0 {box}",
        f"L 0 1 - 4 2.5 0 {box}",
        f"R 0 0 0 0 l 4 2.5 0 {box}",
        "C 0 1 fridge 37 refrigerator 0 0 0 0 0",
        f"O 0 0 0 {centre} 1 0 0 0 1 0 {radii} 0 0 0 0 0 0 0 0",
    ]
    path.with_suffix(".house").write_text("\n".join(lines) + "\n")
    assert_has_the_fridge(scene_of(path))


def test_hm3d_annotations_become_sources(tmp_path):
    furnished_room().export(path := tmp_path / "room.basis.glb")
    furnished_room([(0x11, 0x22, 0x33), (0xFF, 0, 0)]).export(tmp_path / "room.semantic.glb")
    labels = 'HM3D Semantic Annotations\n1,112233,"wall",1\n2,FF0000,"refrigerator",1\n'
    (tmp_path / "room.semantic.txt").write_text(labels)
    stage = {
        "shader_type": "flat",
        "up": [0, 0, 1],
        "front": [0, 1, 0],
        "semantic_descriptor_filename": "room.semantic.txt",
        "semantic_asset": "room.semantic.glb",
    }
    stages = {"paths": {".glb": ["*.basis.glb"]}, "default_attributes": stage}
    (dataset := tmp_path / "a.scene_dataset_config.json").write_text(json.dumps({"stages": stages}))
    assert_has_the_fridge(scene_of(path, scene_dataset=str(dataset)))


def test_a_stage_config_turns_a_y_up_mesh_for_sight_and_sound_alike(tmp_path):
    room = furnished_room()
    room.vertices = to_habitat(from_z_up(room.vertices)) + (0, 3, 0)
    room.export(tmp_path / "mesh.glb")
    stage = {"render_asset": "mesh.glb", "up": [0, 1, 0], "front": [0, 0, -1]}
    (path := tmp_path / "room.stage_config.json").write_text(json.dumps(stage))
    world = open_world(WorldOptions(scene=str(path)))
    survey = world.survey(path)
    corners = survey.mesh.triangles.reshape(-1, 3)
    assert survey.sight.floor == pytest.approx(3, abs=0.01) and len(survey.graph.points) > 30
    assert np.allclose([corners.min(0), corners.max(0)], np.sort(from_z_up(ROOM), 0), atol=0.01)


def test_eval_asks_and_scores_in_a_scene(avlen, exported, limit_steps):
    limit_steps(12)
    options = "--scene", exported, "--episodes", 1, "--trigger", "random", "--budget", 17
    assert avlen("eval", *options, "--sight", "segmenter")["queries"] >= 1


def test_a_robot_drives_to_a_sound_in_a_scene(avlen, exported):
    options = "--motion", "continuous", "--pace", "smooth", "--known-map", "--sound-seconds", 500
    scores = avlen("eval", "--scene", exported, "--episodes", 1, "--sight", "segmenter", *options)
    assert scores["success"] == scores["collision_free"] == 1


def test_stored_sound_goes_with_habitat_sims_pictures(avlen, own_data, limit_steps):
    limit_steps(3)
    for scan in (own_data / "metadata" / "mp3d").iterdir():
        (folder := own_data / "scene_datasets" / "mp3d" / scan.name).mkdir(parents=True)
        room = trimesh.creation.box(bounds=[(-20, -20, -5), (20, 20, 9)])
        room.invert()
        room.export(folder / f"{scan.name}.glb")
    shutil.rmtree(own_data / "scene_observations")
    options = "--backend", "habitat", "--sight", "segmenter", "--hearing", "small"
    assert avlen("eval", "--data", own_data, *options, "--episodes", 1)["episodes"] == 1


def test_training_runs_in_a_scene(avlen, exported, tmp_path):
    options = "--from", "shipped", "--stage", "imitation", "--scale", 1e-5, "--out", tmp_path
    assert "navigator" in avlen("train", "--scene", exported, *options)["networks"]


@pytest.mark.parametrize("kept", [0, 30, 5000])
def test_a_truncated_scene_is_named(refusal, exported, tmp_path, kept):
    (path := tmp_path / "cut.glb").write_bytes(exported.read_bytes()[:kept])
    assert str(path) in refusal("eval", "--scene", path)


def test_a_dead_worker_is_reported(habitat_python, exported):
    sight = HabitatSight(habitat(habitat_python), str(exported))
    sight.render(Pose(), Camera())
    sight._worker.process.kill()
    with pytest.raises(UserError, match="habitat-sim died on .*house.glb"):
        sight.render(Pose(), Camera())
