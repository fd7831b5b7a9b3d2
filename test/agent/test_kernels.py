"""The compiled kernels, against the same sums in plain NumPy and SciPy."""

import math

import numpy as np
import pytest
from scipy import ndimage, signal, sparse

from avlen_core.agent.default.memory import MapMemory
from avlen_core.agent.default.planes import PLANES, ThingPlanes
from avlen_core.agent.mapping.ego_grid import FORWARD, LEFT, NEAR, RADIUS, SIDE, EgoGrid
from avlen_core.agent.mapping.map_kernels import IS_WALL, WRAP, row_at
from avlen_core.agent.mapping.metric_map import MetricMap
from avlen_core.agent.mapping.sound_evidence import SoundEvidence
from avlen_core.agent.mapping.visit_history import VisitHistory
from avlen_core.agent.perception.hearing import SoundEstimate
from avlen_core.agent.perception.segmenter import picture_planes
from avlen_core.agent.perception.sight import Picture
from avlen_core.agent.perception.sound_localiser import BEARINGS, PATH_LENGTHS, RANGES
from avlen_core.audio.features import BAND_OF_BIN, BANDS, binaural_features
from avlen_core.categories import CATEGORIES, DOORWAY, SOUNDING_OBJECTS
from avlen_core.pictures import spectrogram_db
from avlen_core.sim.graph import State
from avlen_core.sim.soundscape import heard_second
from avlen_core.types import Action, Camera, Pose


def random_pose(rng):
    return Pose(*rng.uniform(-4, 4, 3).tolist())


def test_the_planes_of_a_picture(rng):
    colour, points = rng.integers(256, size=(64, 64, 3), dtype="u1"), rng.random((3, 64, 64), "f4")
    depth = 3 * rng.random((64, 64), "f4") * (rng.random((64, 64)) > 0.2)
    valid, log = depth > 0, np.log(np.maximum(depth, 0.1))
    down = np.tanh(12 * np.diff(log, axis=0, prepend=log[:1])) * valid * np.roll(valid, 1, 0)
    across = np.tanh(12 * np.diff(log, axis=1, prepend=log[:, :1])) * valid * np.roll(valid, 1, 1)
    rest = ~valid, (log - 1) * valid, down, across, 1.5 * (points[2] - 1) * valid
    wanted = np.r_[colour.transpose(2, 0, 1) / 64 - 2, rest]
    assert np.allclose(picture_planes([Picture(colour, depth, points)])[0], wanted, atol=1e-5)


def test_the_binaural_features(rng):
    audio = rng.normal(0, 0.1, (2, 16000)).astype("f4")
    window = np.sin(np.pi * (np.arange(256) + 0.5) / 256) / 128**0.5
    frames = np.pad(audio, [(0, 0), (0, 56)])[:, np.arange(256)[:, None] + 200 * np.arange(80)]
    spectra = np.fft.rfft(frames * window[:, None], axis=1)[:, 1:]
    left, right = np.stack(
        [(abs(spectra[:, k == BAND_OF_BIN]) ** 2).mean(1) for k in range(BANDS)], 1
    )
    lead = np.angle(spectra[0] * spectra[1].conj())
    wanted = (
        10 * np.log10((left + right) / 2),
        10 * np.log10(left / right),
        [np.cos(lead), np.sin(lead)],
    )
    for found, plain in zip(binaural_features(audio), wanted, strict=True):
        assert np.allclose(found, plain, atol=2e-3)
    shown = 10 * np.log10(signal.spectrogram(audio, 16000, "hann", 256, 128)[2])
    assert np.median(abs(spectrogram_db(audio) - shown)) < 1e-3


@pytest.mark.parametrize(("second", "samples"), [(0, 40_000), (3, 40_000), (2, 1_500)])
def test_a_second_of_a_looped_clip(rng, second, samples):
    clip, response = rng.standard_normal(samples, "f4"), rng.standard_normal((2, 8192), "f4") / 90
    wet = signal.fftconvolve(np.resize(clip, 64_000)[None], response)
    assert np.allclose(
        heard_second(clip, second, response), wet[:, 16000 * second :][:, :16000], atol=1e-4
    )


def test_the_sum_of_what_was_heard(rng):
    evidence, here, pictures = SoundEvidence(None), random_pose(rng), []
    for _ in range(30):
        sizes = len(CATEGORIES), BEARINGS, (BEARINGS, len(RANGES)), len(PATH_LENGTHS)
        hearing, pose = (
            SoundEstimate(1, *(rng.random(size, "f4") for size in sizes)),
            random_pose(rng),
        )
        evidence.add(hearing, pose)
        x, y = np.round(
            pose.to_local(*here.to_world(FORWARD.astype(float), LEFT.astype(float)))
        ).clip(-26, 26)
        bearing = np.arctan2(y, x) / math.tau * BEARINGS % BEARINGS
        ring = np.interp(np.hypot(x, y), RANGES, np.arange(len(RANGES)))
        density = np.log(hearing.location / (RANGES * np.gradient(RANGES)) + 1e-7)
        source = ndimage.map_coordinates(density, [bearing, ring], order=1, mode="grid-wrap")
        way = np.log(hearing.arrival / hearing.arrival.max() + 0.02)
        way = np.interp(bearing, np.arange(BEARINGS), way, period=BEARINGS)
        at_the_ears = (x == 0) & (y == 0)
        source[at_the_ears], way[at_the_ears] = density[:, 0].max(), 0
        pictures.append([source, way])
    latest = np.array(pictures[:-25:-1])
    sums = np.array(
        [
            np.average(latest[:, kind], 0, fading ** np.arange(24))
            for kind in (0, 1)
            for fading in (0.9, 0.5)
        ]
    )
    wanted = 1 + (sums - sums.max(axis=(1, 2), keepdims=True)) / 3
    assert np.allclose(evidence.planes(EgoGrid(MetricMap(), here))[:4], wanted, atol=1e-4)


def test_the_trail_counts_the_latest_500_steps(rng):
    history, poses = VisitHistory(), [Pose(*rng.normal(0, 0.7, 3).tolist()) for _ in range(700)]
    for step, pose in enumerate(poses):
        history.visit(pose)
        history.attempt(pose, Action(step % 4))
    here, (x, y, yaw), edges = (
        poses[0],
        np.transpose(poses[200:]),
        np.arange(SIDE + 1) - RADIUS - 0.5,
    )
    visits = np.histogram2d(*here.to_local(x, y), [edges, edges])[0]
    assert np.allclose(history.visits(here), np.log1p(visits.clip(max=20)) / 2)
    alike = (np.hypot(x - here.x, y - here.y) < 0.5) & (np.cos(yaw - here.yaw) > 0.5**0.5)
    assert alike.any() and history.repeats(here).tolist() == alike.reshape(-1, 4).sum(0).tolist()


def test_the_planes_of_things(checkpoint, houses):
    house, memory = houses[0], MapMemory(Camera(), "sink")
    for node in range(0, len(house.graph.points), 9):
        pose = house.graph.pose(State(node, node % 4))
        memory.see(
            checkpoint.model.segmenter.look([house.sight.render(pose, Camera())], [Camera()])[0],
            pose,
        )
    scores = memory.map.thing_scores()
    objects, fit = (
        scores[:, : len(SOUNDING_OBJECTS)].sum(axis=1),
        scores[:, CATEGORIES.index("sink")] ** 0.5,
    )
    rows = np.flatnonzero(np.maximum(objects, scores[:, DOORWAY]) > 0.1)
    pair, place, distance = memory.ego_grid.places_near(rows)
    row, wanted = rows[pair], np.zeros((6, SIDE * SIDE))
    layers = (fit, 0.8), (fit, 1.0), (fit, NEAR), (objects, 1.0), (scores[:, DOORWAY], 0.8)
    for plane, (score, reach) in zip(wanted, layers, strict=False):
        np.maximum.at(plane, place, score[row] * (distance <= reach))
    wanted[5] = np.tanh(np.bincount(place, fit[row] ** 2 * (distance <= 1.1), SIDE * SIDE) / 3)
    planes = dict(zip(PLANES, memory.navigator_inputs()["planes"], strict=False))
    found = [planes[name].ravel() for name in ThingPlanes._fields]
    assert wanted.any(axis=1).all() and np.allclose(found, 2 * wanted, atol=1e-4)


@pytest.mark.parametrize("start", [(0, 0), (RADIUS, RADIUS), (SIDE - 1, 7)])
def test_the_distances_are_dijkstras(rng, start):
    grid, nodes = EgoGrid(MetricMap(), Pose()), np.arange(SIDE * SIDE).reshape(SIDE, SIDE)
    ahead, left = grid.open_costs = rng.choice([1, 1.25, 201], (2, SIDE, SIDE)).astype("f4")
    steps = sparse.dok_matrix((nodes.size, nodes.size))
    steps[nodes[:-1], nodes[1:]], steps[nodes[:, :-1], nodes[:, 1:]] = ahead[:-1], left[:, :-1]
    wanted = sparse.csgraph.dijkstra(steps, directed=False, indices=nodes[start])
    assert np.allclose(grid.open_distances_from(*np.subtract(start, RADIUS)).ravel(), wanted)


@pytest.mark.parametrize("wraps", [0, 1])
def test_a_wall_hides_a_thing_unless_it_only_shares_the_slots_of_the_table(wraps):
    metric_map = MetricMap()
    cells, rows = metric_map.obstacles, metric_map.rows_of(np.array([[0.1, 0, 0.1, 0]]))
    for y in np.arange(-2, 2, cells.size):
        cells.values[row_at(cells, 0.5 + wraps * WRAP * cells.size, y, True), IS_WALL] = 1
    _, places, metres = EgoGrid(metric_map, Pose()).places_near(rows)
    found = dict(
        zip(zip(FORWARD.flat[places], LEFT.flat[places], strict=True), metres, strict=True)
    )
    wanted = {(-1, 0): 1.1, (0, -1): 1.005, (0, 0): 0.1, (0, 1): 1.005}
    assert found == pytest.approx(wanted | ({(1, 0): 0.9} if wraps else {}), abs=1e-3)
