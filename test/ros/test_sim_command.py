"""`avlen ros sim`, as a user runs it: every node in its own process."""

import json
import os
import signal
import subprocess

import imageio.v2 as imageio
import pytest
from graph import AVLEN, PATIENCE, fresh_namespace, processes_in

from avlen_core.evaluation.benchmark import read_results
from avlen_core.world_options import HABITAT_PYTHON

# Its first episode on the map is a short one.
WHEELS_SEED = 18
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


def command(namespace, *arguments):
    return [*AVLEN, "ros", "sim", "--namespace", namespace, *map(str, arguments)]


def test_the_same_seed_gives_the_same_episodes_as_without_ros(avlen, tmp_path):
    namespace, video = fresh_namespace(), tmp_path / "demo.mp4"
    episodes = "--seed", 5, "--split", "distractor", "--episodes", 2
    episodes += "--noise-floor", -70, "--sound-seconds", 30
    outputs = "--results", tmp_path / "ros.json", "--video", video, "--json"
    done = subprocess.run(command(namespace, *episodes, *outputs), timeout=3 * PATIENCE, **PIPES)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == avlen("eval", *episodes, "--out", tmp_path / "plain.json")
    records = read_results(tmp_path / "ros.json")
    assert records == read_results(tmp_path / "plain.json")
    settings = json.loads((tmp_path / "ros.json").read_bytes())["settings"]
    assert (settings["sight"], settings["hearing"]) == ("segmenter", "small")
    assert all(exchange.answer in done.stderr for r in records for exchange in r.dialogue)
    with imageio.get_reader(video) as frames:
        assert frames.count_frames() > sum(record.outcome.actions for record in records)
    assert not processes_in(namespace)


@pytest.mark.slow
def test_a_checkpoint_of_the_paper_preset_drives_an_episode(avlen, paper_run, tmp_path):
    episodes = "--checkpoint", paper_run, "--trigger", "before-stop", "--episodes", 1
    outputs = "--results", tmp_path / "ros.json", "--video", tmp_path / "demo.mp4"
    run = command(fresh_namespace(), *episodes, *outputs)
    done = subprocess.run(run, timeout=3 * PATIENCE, **PIPES)
    assert done.returncode == 0, done.stderr
    avlen("eval", *episodes, "--out", tmp_path / "plain.json")
    [record] = read_results(tmp_path / "ros.json")
    assert record.dialogue and [record] == read_results(tmp_path / "plain.json")


def test_ctrl_c_keeps_the_results_and_leaves_no_process_and_no_traceback(tmp_path):
    namespace = fresh_namespace()
    endless = command(namespace, "--episodes", 999, "--results", tmp_path / "results.json")
    with subprocess.Popen(endless, start_new_session=True, **PIPES) as run:
        first, nodes = run.stdout.readline(), processes_in(namespace)
        os.killpg(run.pid, signal.SIGINT)
        _, errors = run.communicate(timeout=PATIENCE)
    assert first.startswith("Episode 0") and len(nodes) == 4
    assert run.returncode == 130 and "Traceback" not in errors and not processes_in(namespace)
    assert read_results(tmp_path / "results.json")[0].index == 0


def test_a_bad_checkpoint_ends_the_run_with_its_cause(tmp_path):
    namespace = fresh_namespace()
    done = subprocess.run(command(namespace, "--checkpoint", tmp_path), timeout=PATIENCE, **PIPES)
    [line] = done.stderr.splitlines()
    assert done.returncode and "is not a checkpoint" in line and not processes_in(namespace)


@pytest.mark.skipif(
    not os.environ.get(HABITAT_PYTHON), reason=f"needs real habitat-sim in {HABITAT_PYTHON}"
)
def test_an_episode_with_a_query_on_habitat_sim_with_soundspaces_2(avlen, tmp_path):
    avlen("export", "--out", scene := tmp_path / "house.glb")
    world = "--backend", "habitat", "--scene", scene, "--acoustics", "soundspaces2"
    world += "--sight", "segmenter"
    episode = "--episodes", 1, "--trigger", "before-stop", "--results", tmp_path / "ros.json"
    done = subprocess.run(
        command(fresh_namespace(), *world, *episode), timeout=4 * PATIENCE, **PIPES
    )
    assert done.returncode == 0, done.stderr
    [record] = read_results(tmp_path / "ros.json")
    assert record.dialogue[0].answer and record.outcome.success


@pytest.mark.reflexes
def test_an_episode_on_wheels_is_recorded_in_a_bag_that_replays(avlen, save_map, tmp_path):
    (robot := tmp_path / "robot.yaml").write_text(
        "{max_speed: 0.5, cmd_vel_type: Twist, camera_height: 0.9}"
    )
    world = "--map", save_map(), "--motion", "continuous", "--config", robot
    episode = "--episodes", 1, "--seed", WHEELS_SEED, "--trigger", "before-stop"
    episode += "--sound-lasts", "steps"
    outputs = "--bag", tmp_path / "bag", "--json"
    run = command(fresh_namespace(), *world, *episode, *outputs)
    done = subprocess.run(run, timeout=3 * PATIENCE, **PIPES)
    assert done.returncode == 0, done.stderr
    summary = json.loads(done.stdout)
    assert summary["queries"] and summary["collision_free"] == 1, done.stderr
    assert summary["dtg"] < 4
    options = "--config", robot, "--sight", "segmenter", "--hearing", "small"
    found = avlen("replay", tmp_path / "bag", *options, "--out", tmp_path / "replay.mp4")
    assert (
        found["seconds"] == pytest.approx(summary["mean_seconds"], abs=8)
        and found["audible_seconds"] > 3
    )
