"""A tiny SoundSpaces 1.0 folder, written from the format's description. It imports no loader.

Axes here are Habitat's: X right, Y up, and -Z ahead at a yaw of 0, which grows to the left.
"""

import gzip
import json
import math
import pickle

import networkx
import numpy as np
from scipy.io import wavfile

RATE = 16_000
SCANS = ("alpha", "beta")
FLOOR = 0.07
# points.txt has z up, 1.5 m above the floor. Rows 2 and 9 are no nodes, and 10 is an island.
POINTS = [(x + 0.25, y - 3.5, FLOOR + 1.5) for y in range(2) for x in range(5)] + [
    (20.25, 0.5, 4.5)
]
NODES = [0, 1, 3, 4, 5, 6, 7, 8, 10]
EDGES = [(0, 1), (0, 5), (1, 6), (5, 6), (6, 7), (7, 8), (8, 3), (3, 4)]
DISTRACTOR_NODE = 5
# Start, its yaw in degrees, source, view points, category and duration.
EPISODES = [(0, 0, 4, [4, 3], "chair", 3), (4, 270, 0, [0], "tv_monitor", 5)]
TONES = {"train": 500, "val": 700, "test": 900}


def place(node):
    x, y, z = POINTS[node]
    return [x, z - 1.5, -y]


def response(receiver, source, azimuth):
    """(samples, 2): a click that is louder, and sooner, in the nearer ear."""
    dx, _, dz = np.subtract(place(source), place(receiver))
    ahead = math.sin(math.radians(azimuth)), -math.cos(math.radians(azimuth))
    distance = math.hypot(dx, dz)
    rightward = (dz * ahead[0] - dx * ahead[1]) / max(distance, 1)
    samples = np.zeros((200 + 10 * receiver, 2), "f4")
    for ear, side in enumerate((-1, 1)):
        samples[20 - round(5 * side * rightward), ear] = (1 + side * rightward / 2) / (1 + distance)
    return samples


def sound(tone, seconds):
    """Each second is louder than the one before."""
    times = np.arange(round(seconds * RATE)) / RATE
    return (0.1 * (1 + np.floor(times)) * np.sin(2 * np.pi * tone * times)).astype("f4")


def picture(node, yaw):
    rgba = np.full((128, 128, 4), (node, yaw // 90, 7, 255), "u1")
    return {"rgb": rgba, "depth": np.full((128, 128), 2 + node / 10, "f4")}


def episode(number, scan, split):
    start, yaw, source, view_points, category, duration = EPISODES[number]
    half = math.radians(yaw) / 2
    values = {
        "episode_id": str(number),
        "scene_id": f"{scan}/{scan}.glb",
        "start_position": place(start),
        "start_rotation": [0, math.sin(half), 0, math.cos(half)],
        "info": {"geodesic_distance": 5.0, "num_action": 11},
        "goals": [
            {
                "position": np.round(place(source), 2).tolist(),
                "object_id": 3,
                "view_points": [place(node) for node in view_points],
            }
        ],
        "object_category": category,
        "sound_id": f"{split.removesuffix('_distractor')}/{category}.wav",
        "offset": "1",
        "duration": str(duration),
    }
    if split.endswith("_distractor"):
        values |= {"distractor_sound_id": "fan.wav", "distractor_position_index": DISTRACTOR_NODE}
    return values


def write_episodes(path, episodes, **more):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(json.dumps({"episodes": episodes, **more}).encode()))


def graph():
    made = networkx.Graph()
    for node in NODES:
        made.add_node(node, point=tuple(np.float64(x) for x in place(node)))
    made.add_edges_from(EDGES)
    # Using a graph leaves views in it, and they are pickled too.
    assert len(made.nodes) and len(made.edges) and made.adj and made.degree
    return made


def write_data(root):
    def at(name):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        return root / name

    for scan in SCANS:
        rows = (f"{100 + k}\t{x}\t{y}\t{z}\n" for k, (x, y, z) in enumerate(POINTS))
        at(f"metadata/mp3d/{scan}/points.txt").write_text("".join(rows))
        at(f"metadata/mp3d/{scan}/graph.pkl").write_bytes(pickle.dumps(graph(), 3))
        pictures = {(n, yaw): picture(n, yaw) for n in NODES for yaw in (0, 90, 180, 270)}
        at(f"scene_observations/mp3d/{scan}.pkl").write_bytes(pickle.dumps(pictures, 4))
        for azimuth in (0, 90, 180, 270):
            for receiver in NODES:
                for source in (0, 4, DISTRACTOR_NODE):
                    path = at(f"binaural_rirs/mp3d/{scan}/{azimuth}/{receiver}_{source}.wav")
                    wavfile.write(path, RATE, response(receiver, source, azimuth))
    wavfile.write(at("sounds/1s_all_distractor/fan.wav"), RATE, sound(3000, 2))
    for split, tone in TONES.items():
        for category in ("chair", "tv_monitor"):
            wavfile.write(
                at(f"sounds/semantic_splits/{split}/{category}.wav"), RATE, sound(tone, 2.5)
            )
        for name in (split, f"{split}_distractor"):
            folder = root / "datasets/semantic_audionav/mp3d/v1" / name
            write_episodes(folder / f"{name}.json.gz", [episode(0, "alpha", name)])
            write_episodes(folder / "content/alpha.json.gz", [episode(1, "alpha", name)])
            write_episodes(
                folder / "content/beta.json.gz", [episode(k, "beta", name) for k in (0, 1)]
            )
    return root


def write_r2r(folder):
    """One path in `alpha`, from node 0 by 5 to 8, and one in a scan that has no graph."""
    (folder / "connectivity").mkdir(parents=True)
    viewpoints = []
    for node in (0, 5, 8):
        pose = np.eye(4)
        pose[:3, 3] = np.add(POINTS[node], (0.1, -0.1, -0.1))
        viewpoints.append({"image_id": f"v{node}", "pose": pose.ravel().tolist(), "included": True})
    (folder / "connectivity/alpha_connectivity.json").write_text(json.dumps(viewpoints))
    chunks = ["amble ahead", "turn right", "amble to the pouffe and wait"]
    path = {
        "scan": "alpha",
        "path": ["v0", "v5", "v8"],
        "heading": 0.2,
        "new_instructions": repr([[chunk.split() for chunk in chunks]]),
        "chunk_view": [[[1, 2], [2, 2], [2, 3]]],
    }
    (folder / "FGR2R_train.json").write_text(json.dumps([path, {**path, "scan": "gamma"}]))
    return folder / "FGR2R_train.json"
