"""Against the real engine."""

import json
import os
import signal
from dataclasses import replace

import numpy as np
import pytest
import trimesh

from avlen_core.errors import UserError
from avlen_core.sim.backends import open_world
from avlen_core.sim.backends.axes import from_z_up
from avlen_core.sim.backends.meshes import Mesh, house_mesh, read_mesh
from avlen_core.sim.backends.soundspaces2 import acoustics, materials
from avlen_core.sim.backends.soundspaces2.acoustics import MeshAcoustics, Tracing
from avlen_core.sim.environment import Environment
from avlen_core.sim.episodes import benchmark_episode
from avlen_core.sim.house import empty_room
from avlen_core.sim.hrtf import model_head
from avlen_core.sim.scene import Landmark
from avlen_core.sim.seeds import Stream
from avlen_core.types import Action, Pose
from avlen_core.world_options import WorldOptions

pytestmark = pytest.mark.usefixtures("engine")


def room(surface):
    box = trimesh.creation.box(bounds=[(-2, -2, 0), (3, 2, 3)])
    return Mesh(box.triangles[:, ::-1], np.full(12, surface, object))


def response(mesh, source=(1.0, 0.0, 1.25), landmarks=(), **tracing):
    engine = MeshAcoustics("a room", mesh, landmarks, Tracing(**tracing))
    return engine.impulse_response(source, Pose(), 1.25, model_head())


def reverberation_seconds(heard):
    decay = 10 * np.log10(np.cumsum((heard**2).sum(axis=0)[::-1])[::-1] / (heard**2).sum() + 1e-20)
    return 3 * ((decay > -25).sum() - (decay > -5).sum()) / 16_000


def test_a_source_on_the_left_is_heard_on_the_left(left_lead):
    house = empty_room(5)
    scene = replace(
        house, acoustics=MeshAcoustics("", house_mesh(house.sight.solids), (), Tracing())
    )
    sources = (2.5, 4, 1.2), (1, 2.5, 1.2), (2.5, 1, 1.2), (4, 2.5, 1.2)
    assert min(left_lead(scene, [(12, source) for source in sources])) > 5


def test_free_field_has_gain_1_at_a_metre():
    nothing = Mesh(np.zeros((0, 3, 3)), np.zeros(0, object))
    assert (response(nothing) ** 2).sum(axis=1) == pytest.approx([1, 1], rel=0.05)


def test_a_room_decays_as_eyring_says_for_its_material(tmp_path):
    database = materials.built_in()
    database["materials"][0] |= {"labels": ["felt"], "absorption": [100, 0.25, 8000, 0.25]}
    (tmp_path / "m.json").write_text(json.dumps(database))
    heard = response(room("green felt"), materials=materials.read_materials(tmp_path / "m.json"))
    assert reverberation_seconds(heard) == pytest.approx(0.161 * 60 / 94 / -np.log(0.75), rel=0.2)


def test_names_pick_the_built_in_materials():
    hard, soft = (reverberation_seconds(response(room(name))) for name in ("wall", "sofa"))
    assert hard > 3 * soft


def test_an_object_does_not_muffle_its_own_sound():
    box = trimesh.creation.box(bounds=[(0.75, -0.25, 1), (1.25, 0.25, 1.5)])
    mesh = Mesh(box.triangles, np.full(12, "wall", object))
    emitter = Landmark("tv", (1.0, 0.0, 1.25), (0.75, -0.25, 1.25, 0.25), np.zeros(0), 0.5)
    assert (response(mesh, landmarks=(emitter,)) ** 2).sum() > 10 * (response(mesh) ** 2).sum()


def test_the_benchmarks_episode_sounds_different_but_the_same_each_time():
    def heard(episode):
        environment = Environment(episode)
        environment.step(Action.LEFT)
        return environment.observation.audio

    world = open_world(WorldOptions(acoustics="soundspaces2"))
    first, again = (world.episode("heard", 0, 1, None, Stream.VALIDATION) for _ in range(2))
    own = benchmark_episode("heard", 0, 1, stream=Stream.VALIDATION)
    assert (first.start, first.goal.position) == (own.start, own.goal.position)
    assert np.array_equal(heard(first), heard(again))
    assert not np.allclose(heard(first), heard(own), atol=1e-5)


def test_a_cached_response_needs_no_engine_and_other_settings_do(tmp_path, monkeypatch):
    traced = response(room("wall"), cache=tmp_path)
    monkeypatch.setattr(acoustics, "ENGINE", acoustics.ENGINE._replace(python="/nowhere/python"))
    assert np.array_equal(response(room("wall"), cache=tmp_path), traced)
    with pytest.raises(UserError, match=r"pip install.*CC BY-NC"):
        response(room("wall"), cache=tmp_path, rays=600)


def test_a_worker_that_dies_is_reported_and_the_next_scene_gets_another():
    engine = MeshAcoustics("my room", room("wall"), (), Tracing())
    engine.impulse_response((1, 0, 1), Pose(), 1.25, model_head())
    os.kill(engine._fields[1, 0, 1]._worker.process.pid, signal.SIGKILL)
    with pytest.raises(UserError, match="SoundSpaces 2.0 died on my room, with status -9"):
        engine.impulse_response((1, 0, 1), Pose(yaw=1), 1.25, model_head())
    del engine
    assert response(room("wall")).any()


def test_an_exported_house_has_its_surfaces_names_and_places(exported):
    mesh = read_mesh(exported)
    own = house_mesh(benchmark_episode("heard", 0, 0).scene.sight.solids)
    assert {name.split()[-1] for name in mesh.surfaces} == set(own.surfaces)
    corners = from_z_up(mesh.triangles).reshape(-1, 3), own.triangles.reshape(-1, 3)
    assert corners[0].max(axis=0) == pytest.approx(corners[1].max(axis=0), abs=1e-4)


@pytest.mark.parametrize("kept", [0, 10, 5000])
def test_a_truncated_mesh_is_named(exported, tmp_path, kept):
    (path := tmp_path / "cut.glb").write_bytes(exported.read_bytes()[:kept])
    with pytest.raises(UserError, match="cut.glb"):
        read_mesh(path)


@pytest.mark.parametrize("text", ["{", '{"materials": [{"labels": ["a"]}]}', "[]"])
def test_faulty_materials_are_named(refusal, tmp_path, text):
    (path := tmp_path / "m.json").write_text(text)
    assert str(path) in refusal("eval", "--acoustics", "soundspaces2", "--materials", path)


def test_the_engine_leaves_one_json_value_on_stdout(capfd, limit_steps):
    from avlen_core.cli import main

    limit_steps(3)
    assert main(["eval", "--acoustics", "soundspaces2", "--episodes", "1", "--json"]) == 0
    printed = capfd.readouterr()
    assert json.loads(printed.out)["episodes"] == 1 and not printed.err
