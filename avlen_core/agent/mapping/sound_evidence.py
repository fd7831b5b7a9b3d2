"""What was heard, summed over time as log-likelihoods of where and what the source is."""

from __future__ import annotations

import math
from collections import deque
from typing import NamedTuple

import numpy as np
from scipy import special

from avlen_core.agent.mapping.ego_grid import FORWARD, LEFT, RADIUS, SIDE, EgoGrid, scaled_distances
from avlen_core.agent.perception.hearing import SoundEstimate
from avlen_core.agent.perception.sound_localiser import BEARINGS, PATH_LENGTHS, RANGES
from avlen_core.categories import CATEGORIES, UNKNOWN
from avlen_core.kernels import njit
from avlen_core.types import Array, Pose

_KEPT = 24
_APPROACH_SECONDS, _PATH_SECONDS = 8, 3
_DOUBT_A_SECOND, _MOST_DOUBT = 0.5, 2.6
"""In log-odds."""
_REACH = 26
_FIRST_LEG_METRES, _DETOUR_METRES = (1.5, 4.5), 0.6
"""The stretch of a path that gives its direction, and how far off it a place still counts."""
_FORWARD, _LEFT = np.mgrid[-_REACH : _REACH + 1, -_REACH : _REACH + 1]
_BEARING = np.arctan2(_LEFT, _FORWARD) / math.tau * BEARINGS % BEARINGS
_RANGE = np.interp(np.hypot(_FORWARD, _LEFT), RANGES, np.arange(len(RANGES)))
_AHEAD, _ASIDE = FORWARD.ravel().astype(float), LEFT.ravel().astype(float)
_BIN_AREAS = RANGES * np.gradient(RANGES)


PATH_BIN_WIDTHS = np.gradient(PATH_LENGTHS)
_FADING = np.array([0.9, 0.5])


class SoundPlanes(NamedTuple):
    """Each is (SIDE, SIDE) on the egocentric grid, of order 1, and 0 until something is heard."""

    source_slow: Array
    """Log-likelihood that the source is here, with a long memory."""
    source_fast: Array
    """The same with a short one."""
    arrival_slow: Array
    """Log-likelihood that the sound came from this way, with a long memory."""
    arrival_fast: Array
    path_agreement: Array
    """How well the walk to here, by the map, fits the walking distance that was heard."""
    walk_from_last_heard: Array
    approach: Array
    """How much nearer to here the robot came while it listened."""


_SILENCE = SoundPlanes(*np.zeros((len(SoundPlanes._fields), SIDE, SIDE), "f4"))


class _Record(NamedTuple):
    pose: Pose
    path_length: Array


class SoundEvidence:
    """`category` is the target's, when the user names it."""

    def __init__(self, category: str | None) -> None:
        self._told = category
        self._records: deque[_Record] = deque(maxlen=_KEPT)
        self._likelihoods = np.zeros((_KEPT, *_BEARING.shape, 2), "f4")
        """A ring of log-likelihoods of the source, and of the way to it, at 1 m around `_poses`."""
        self._poses, self._odds_in_reach = np.zeros((_KEPT, 3)), np.zeros(_KEPT)
        self._fit_of_lengths = np.zeros(len(PATH_LENGTHS))
        self._category_sum = np.zeros(len(CATEGORIES))
        self.seconds_heard = 0
        self.seconds_silent = 0
        self._seconds_paused = 0
        self.category = self._weighed_category()
        """Probability of each of CATEGORIES."""

    def add(self, heard: SoundEstimate, pose: Pose) -> bool:
        """Returns whether it was audible."""
        if not self.is_audible(heard):
            self.seconds_silent += 1
            return False
        slot = self.seconds_heard % _KEPT
        if self.seconds_heard:
            self._seconds_paused += self.seconds_silent
        self.seconds_heard += 1
        self.seconds_silent = 0
        self._category_sum += np.log(heard.category + 1e-3)
        self.category = self._weighed_category()
        density = np.log(heard.location / _BIN_AREAS + 1e-7)
        way = np.log(heard.arrival / heard.arrival.max() + 0.02)
        _project_to_floor(self._likelihoods[slot], density, way, _BEARING, _RANGE)
        self._poses[slot], chance = pose, float(heard.path_length[0])
        self._odds_in_reach[slot] = math.log((chance + 0.01) / (1.01 - chance)) / 2 + 0.5
        self._records.append(_Record(pose, heard.path_length))
        density = sum(x.path_length for x in list(self._records)[-_PATH_SECONDS:]) / PATH_BIN_WIDTHS
        self._fit_of_lengths = 1 + np.log(density / density.max() + 1e-3) / 3
        return True

    def is_audible(self, heard: SoundEstimate) -> bool:
        """A sound seldom begins in any one second, so after a silence it must be clearer."""
        most = _MOST_DOUBT if self.seconds_heard else _MOST_DOUBT / 2
        doubt = min(_DOUBT_A_SECOND * self.seconds_silent, most)
        return bool(heard.audible >= special.expit(doubt))

    def _weighed_category(self) -> Array:
        if self._told:
            return np.eye(len(CATEGORIES))[CATEGORIES.index(self._told)]
        # Seconds of one sound share their errors, so n of them count as fewer than n.
        logits = self._category_sum / max(self.seconds_heard, 1) ** 0.7
        chances = np.exp(logits - logits.max())
        return chances / chances.sum()

    @property
    def last_path_length(self) -> float:
        return float(self._records[-1].path_length @ PATH_LENGTHS) if self._records else 0.0

    @property
    def told(self) -> bool:
        """Whether the user has said what kind of object it is."""
        return self._told not in (None, UNKNOWN)

    @property
    def share_paused(self) -> float:
        """Of the seconds between the first that was heard and the last."""
        return self._seconds_paused / (self._seconds_paused + self.seconds_heard + 1)

    @property
    def last_chance_in_reach(self) -> float:
        return float(self._records[-1].path_length[0]) if self._records else 0.0

    def heard_in_reach(self, ego_grid: EgoGrid) -> Array:
        """(SIDE, SIDE) scaled log-odds that the source was in reach, where the robot listened."""
        odds, pose = self._odds_in_reach[: len(self._records)], np.array(ego_grid.pose, float)
        return _sums_at_places(self._poses, odds, pose, RADIUS)

    def fit_of_paths(self, grid: EgoGrid, points: Array) -> tuple[Array, Array]:
        """How well the map's path to each of (N, 2) points fits what was heard, on average.

        Gives (N,) log-likelihoods of the paths' first directions, and of their lengths.
        """
        onward = np.stack([grid.distances_from(*point).ravel() for point in points])
        world = np.stack(grid.pose.to_world(_AHEAD, _ASIDE))
        directions, lengths = np.zeros((2, len(points)))
        for age, (pose, path_length) in enumerate(reversed(self._records)):
            metres = onward.reshape(-1, SIDE, SIDE)[(slice(None), *grid.place(pose.x, pose.y))]
            density = path_length / PATH_BIN_WIDTHS
            lengths += np.interp(metres, PATH_LENGTHS, np.log(density / density.max() + 0.01))
            out = grid.distances_from(pose.x, pose.y).ravel()
            near = np.flatnonzero(out < _FIRST_LEG_METRES[1])
            on_path = out[near] + onward[:, near] < metres[:, None] + _DETOUR_METRES
            on_path &= out[near] > np.minimum(_FIRST_LEG_METRES[0], metres[:, None] - 0.5)
            i, j = (
                np.round(pose.to_local(*world[:, near])).astype(int).clip(-_REACH, _REACH) + _REACH
            )
            arrival = np.exp(self._likelihoods[(self.seconds_heard - 1 - age) % _KEPT, i, j, 1])
            directions += np.log((on_path @ arrival + 1e-3) / (on_path.sum(axis=1) + 0.05))
        count = max(len(self._records), 1)
        return directions / count, lengths / count

    def planes(self, ego_grid: EgoGrid) -> SoundPlanes:
        if not self._records:
            return _SILENCE
        records, pose = list(self._records), np.array(ego_grid.pose, float)
        sums = _fading_sums(
            self._likelihoods, self._poses, self.seconds_heard, pose, _AHEAD, _ASIDE
        )
        source_slow, source_fast, arrival_slow, arrival_fast = sums.reshape(-1, SIDE, SIDE)
        from_last, from_earlier = (
            ego_grid.distances_from(record.pose.x, record.pose.y)
            for record in (records[-1], records[-1 - _APPROACH_SECONDS :][0])
        )
        agreement = _interpolated(from_last.ravel(), PATH_LENGTHS, self._fit_of_lengths)
        return SoundPlanes(
            source_slow,
            source_fast,
            arrival_slow,
            arrival_fast,
            path_agreement=agreement.reshape(SIDE, SIDE),
            walk_from_last_heard=scaled_distances(from_last),
            approach=(from_earlier - from_last).clip(-10, 10) / 5,
        )


@njit(fastmath=True)
def _project_to_floor(
    likelihood: Array, density: Array, way: Array, bearings: Array, rings: Array
) -> None:
    """Interpolate (bearings, ranges) `density` and (bearings,) `way` onto the floor.

    `bearings` and `rings` hold each place's fractional bins.
    """
    bins, last_ring = len(way), density.shape[1] - 1
    for i in range(len(likelihood)):
        for j in range(len(likelihood)):
            bearing, ring = np.uint32(bearings[i, j]), np.uint32(rings[i, j])
            turn, out = bearings[i, j] - bearing, rings[i, j] - ring
            bearing = np.uint32(bearing if bearing < bins else 0)
            after = np.uint32(bearing + 1 if bearing + 1 < bins else 0)
            beyond = np.uint32(min(ring + 1, last_ring))
            near = (1 - turn) * density[bearing, ring] + turn * density[after, ring]
            far = (1 - turn) * density[bearing, beyond] + turn * density[after, beyond]
            likelihood[i, j, 0] = (1 - out) * near + out * far
            likelihood[i, j, 1] = (1 - turn) * way[bearing] + turn * way[after]
    likelihood[_REACH, _REACH, 0], likelihood[_REACH, _REACH, 1] = density[:, 0].max(), 0
    likelihood[..., 0] -= likelihood[..., 0].max()


@njit(fastmath=True, error_model="numpy")
def _fading_sums(
    likelihoods: Array, poses: Array, heard: int, pose: Array, ahead: Array, aside: Array
) -> Array:
    """(4, places) at offsets from `pose`: each kind of likelihood, with each rate of fading."""
    sums, count = np.zeros((2, 2 * len(ahead)), np.float32), min(heard, _KEPT)
    totals = (1 - _FADING**count) / (1 - _FADING)
    # Both kinds of likelihood are fetched as one number, and summed in SIMD.
    pixels, pairs = np.empty(len(ahead), np.int32), np.empty(len(ahead), np.int64)
    stored, fetched = likelihoods.reshape(_KEPT, -1).view(np.int64), pairs.view(np.float32)
    for age in range(count - 1, -1, -1):
        slot = (heard - 1 - age) % _KEPT
        dx, dy, yaw = pose[0] - poses[slot, 0], pose[1] - poses[slot, 1], poses[slot, 2]
        x0, y0 = math.cos(yaw) * dx + math.sin(yaw) * dy, math.cos(yaw) * dy - math.sin(yaw) * dx
        cos, sin = math.cos(pose[2] - yaw), math.sin(pose[2] - yaw)
        for k in range(len(ahead)):
            x, y = x0 + cos * ahead[k] - sin * aside[k], y0 + sin * ahead[k] + cos * aside[k]
            a = np.int32(min(max(x, -_REACH), _REACH) + _REACH + 0.5)
            b = np.int32(min(max(y, -_REACH), _REACH) + _REACH + 0.5)
            pixels[k] = a * np.int32(2 * _REACH + 1) + b
        for k in range(len(ahead)):
            pairs[k] = stored[slot, np.uint32(pixels[k])]
        for rate in range(2):
            weight = np.float32(_FADING[rate] ** age / totals[rate])
            for k in range(len(fetched)):
                sums[rate, k] += weight * fetched[k]
    planes = np.empty((4, len(ahead)), np.float32)
    for plane in range(4):
        kind, rate = divmod(plane, 2)
        peak = sums[rate, kind]
        for k in range(len(ahead)):
            planes[plane, k] = sums[rate, np.uint32(2 * k + kind)]
            if planes[plane, k] > peak:
                peak = planes[plane, k]
        for k in range(len(ahead)):
            planes[plane, k] = np.float32(1) + (planes[plane, k] - peak) / np.float32(3)
    return planes


@njit(fastmath=True, error_model="numpy")
def _interpolated(points: Array, knots: Array, values: Array) -> Array:
    """`np.interp` for (N,) float32 points and a few knots, as a sum of ramps that runs in SIMD."""
    found = np.full(len(points), values[0], np.float32)
    for n in range(len(knots) - 1):
        start, width = np.float32(knots[n]), np.float32(knots[n + 1] - knots[n])
        slope = np.float32((values[n + 1] - values[n]) / width)
        for k in range(len(points)):
            found[k] += slope * min(max(points[k] - start, np.float32(0)), width)
    return found


@njit()
def _sums_at_places(poses: Array, values: Array, pose: Array, radius: int) -> Array:
    """Sums of `values` at the places of (N, 3) `poses`, where n of them count as n ** 0.3."""
    side, cos, sin = 2 * radius + 1, math.cos(pose[2]), math.sin(pose[2])
    places = np.empty(len(values), np.int64)
    for k in range(len(values)):
        dx, dy = poses[k, 0] - pose[0], poses[k, 1] - pose[1]
        i = min(max(round(cos * dx + sin * dy), -radius), radius) + radius
        j = min(max(round(cos * dy - sin * dx), -radius), radius) + radius
        places[k] = i * side + j
    plane = np.zeros(side * side, np.float32)
    for k in range(len(values)):
        plane[places[k]] += values[k] / (places == places[k]).sum() ** 0.7
    return plane.reshape(side, side)
