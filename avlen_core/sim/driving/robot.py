"""One episode for a robot on wheels. Only its sensors and odometry are for the agent."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from avlen_core.robot.config import RobotConfig
from avlen_core.sim.driving.directions import directions
from avlen_core.sim.driving.equipment import equipped
from avlen_core.sim.driving.listener import MovingListener, last_two_seconds
from avlen_core.sim.driving.obstacles import Obstacles
from avlen_core.sim.environment import Outcome
from avlen_core.sim.episodes import MAX_STEPS, Episode
from avlen_core.sim.overrides import with_pictures
from avlen_core.sim.soundscape import Source
from avlen_core.types import ROUTE_STEPS, Action, Array, Camera, Frame, Pose, Route
from avlen_core.world_options import MotionOptions

TICK = 0.05
"""Seconds between two readings of the odometry."""
TICKS_A_PICTURE = 4
QUIET_SECONDS = 2.0
"""Before the sound begins."""
SCAN_ANGLES = np.radians(np.arange(360))
SCAN_RANGE = (0.12, 8.0)
SCAN_HEIGHT = 0.18

_NEAREST_DEPTH = 0.28
_SCAN_NOISE = 0.01
_ACCELERATIONS = np.array([1.5, 5.0]) * TICK
_ODOMETRY_SCALE = (0.01, 0.002)
_ODOMETRY_WANDER = math.radians(0.25)
_LOCALISATION_ERRORS = (0.05, 0.05, math.radians(1))
_TICKS_A_FIX, _TICKS_A_TRACK_POINT = 40, 10


class Stance(NamedTuple):
    """Where the robot stood between two moves."""

    pose: Pose
    odometry: Pose
    sounding: bool


class Moment(NamedTuple):
    seconds: float
    """Since the sound began."""
    steps: int
    """How many had been taken."""
    pose: Pose


@dataclass(frozen=True)
class Drive:
    """What an episode on wheels adds to its outcome."""

    collisions: int
    seconds: float
    stances: tuple[Stance, ...]
    """At the start, and after each move."""
    track: tuple[Moment, ...] = ()
    """Twice a second, at the smooth pace."""

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Drive:
        stances = (Stance(Pose(*a), Pose(*b), on) for a, b, on in values["stances"])
        track = (Moment(a, b, Pose(*pose)) for a, b, pose in values.get("track", ()))
        return cls(values["collisions"], values["seconds"], tuple(stances), tuple(track))


class SimulatedRobot:
    def __init__(
        self,
        episode: Episode,
        options: MotionOptions,
        config: RobotConfig,
        picture_width: int | None = None,
    ) -> None:
        self.episode = with_pictures(equipped(episode, options, config), picture_width)
        self._radius, self._counts_steps = config.robot_radius, options.sound_lasts == "steps"
        self._obstacles = Obstacles(episode.scene, 0.02, config.robot_height)
        self._scanned = Obstacles(episode.scene, SCAN_HEIGHT, SCAN_HEIGHT)
        self._rng, self._sensor_rng = np.random.default_rng([episode.seed, 1]).spawn(2)
        self.pose, self.odometry = self._start(), Pose()
        self.velocity = np.zeros(2)
        """m/s and rad/s."""
        self._scales = 1 + self._rng.normal(0, _ODOMETRY_SCALE)
        self.seconds = -QUIET_SECONDS
        """Since the sound began."""
        self.stopped, self._touching = False, False
        self._collisions, self._travelled, self._elapsed_ticks = 0, 0.0, 0
        self._track: list[Moment] = []
        self._tracks = config.pace == "smooth"
        self._listener = MovingListener(
            episode.scene.acoustics, self.episode.conditions, round(1 / TICK), self.pose
        )
        self._localiser_rng = np.random.default_rng([episode.seed, 2])
        self.localisation = self._fix() if options.known_map else None
        """With a known map: the odometry's frame in the map's, as a localiser would have it."""
        self._stances = [Stance(self.pose, self.odometry, True)]

    @property
    def steps(self) -> int:
        return len(self._stances) - 1

    @property
    def done(self) -> bool:
        return self.stopped or self.steps >= MAX_STEPS

    def tick(self, forward: float, turn: float) -> None:
        """Drive for TICK seconds under a command of m/s and rad/s."""
        self.seconds += TICK
        self.velocity += ((forward, turn) - self.velocity).clip(-_ACCELERATIONS, _ACCELERATIONS)
        if self.velocity.any():
            self._drive(*(self.velocity * TICK).tolist())
        self._listener.note(self.pose, self.velocity)
        self._elapsed_ticks += 1
        if self.localisation and self._elapsed_ticks % _TICKS_A_FIX == 0:
            self.localisation = self._fix()
        if self._tracks and self._elapsed_ticks % _TICKS_A_TRACK_POINT == 0:
            pose = Pose(*(round(x, 3) for x in self.pose))
            self._track.append(Moment(round(self.seconds, 2), self.steps, pose))

    def _drive(self, metres: float, radians: float) -> None:
        room = self._obstacles.clearance(*self.pose.then(_arc(metres, radians))[:2])
        if room < self._radius and metres:
            self._collisions += not self._touching
            metres, self.velocity[0], self._touching = 0.0, 0.0, True
        self._touching &= room < self._radius + 0.02
        self.pose = self.pose.then(_arc(metres, radians))
        self._travelled += abs(metres)
        wander = self._rng.normal(0, _ODOMETRY_WANDER) * math.sqrt(abs(metres) + abs(radians) / 2)
        sensed = _arc(metres * self._scales[0], radians * self._scales[1] + wander)
        self.odometry = self.odometry.then(sensed)

    def note_move(self, action: Action) -> None:
        """The agent's move has been carried out."""
        self.stopped = action == Action.STOP
        elapsed = self.steps + 1 if self._counts_steps else self.seconds
        sounding = elapsed < self.episode.sources[0].seconds
        self._stances.append(Stance(self.pose, self.odometry, sounding))

    def sound_again(self) -> None:
        """Play the sound anew, if it is over and the robot has not yet moved."""
        if not self.steps and self.seconds > self.episode.sources[0].seconds:
            self.seconds, self._track = -QUIET_SECONDS, []

    def frame(self, camera: Camera | None = None) -> Frame:
        conditions = self.episode.conditions
        clean = self.episode.scene.sight.render(self.pose, camera or conditions.camera)
        colour, depth = conditions.degrade(clean, self._sensor_rng)
        return Frame(colour, np.where(depth < _NEAREST_DEPTH, np.float32(0), depth))

    def scan(self) -> Array:
        """Metres along each of SCAN_ANGLES from the robot's centre, or infinity."""
        ranges = self._scanned.ranges(self.pose, SCAN_ANGLES, SCAN_RANGE[1])
        return ranges + self._sensor_rng.normal(0, _SCAN_NOISE, len(ranges))

    def audio(self) -> Array:
        """(microphones, 16000) the last second, as heard along the way."""
        playing = filter(None, map(self._last_seconds_of, self.episode.sources))
        return self._listener.last_second(list(playing), self._sensor_rng)

    def directions(self, steps: int) -> tuple[list[Pose], list[Action]]:
        return directions(self.episode, self._obstacles, self.pose, self._radius + 0.06, steps)

    def route(self) -> Route:
        return self.episode.route(*self.directions(ROUTE_STEPS))

    @property
    def outcome(self) -> Outcome:
        """Distances to the goal are those of the grid, from its nearest node."""
        episode, place = self.episode, np.array([self.pose[:2]])
        paths, there = episode.paths, episode.scene.reaches(place, episode.goal)[0]
        left = max(paths.metres[episode.scene.graph.nearest(place)[0]], 1)
        return Outcome(
            success=bool(self.stopped and there),
            geodesic=float(paths.metres[episode.start.node]),
            distance_left=0.0 if there else float(left),
            travelled=round(self._travelled, 2),
            fewest_actions=int(paths.moves[episode.start]) + 1,
            actions=self.steps,
            sound_seconds=sum(stance.sounding for stance in self._stances),
        )

    @property
    def drive(self) -> Drive:
        seconds = round(self.seconds, 2)
        return Drive(self._collisions, seconds, tuple(self._stances), tuple(self._track))

    def _fix(self) -> Pose:
        believed = self.pose.then(Pose(*self._localiser_rng.normal(0, _LOCALISATION_ERRORS)))
        return believed.then(Pose().relative_to(self.odometry))

    def _start(self) -> Pose:
        """Anywhere with room within half a metre of the episode's node, facing any way."""
        node = self.episode.scene.graph.points[self.episode.start.node]
        for _ in range(200):
            line = np.linspace(node, node + self._rng.uniform(-0.5, 0.5, 2), 10)
            room = [self._obstacles.clearance(x, y) for x, y in line]
            if min(room) > 0.05 and room[-1] > self._radius + 0.05:
                node = line[-1]
                break
        return Pose(float(node[0]), float(node[1]), self._rng.uniform(-math.pi, math.pi))

    def _last_seconds_of(self, source: Source) -> Source | None:
        if self._counts_steps or source.seconds >= MAX_STEPS:
            source = source._replace(seconds=MAX_STEPS if self.steps < source.seconds else 0)
        return last_two_seconds(source, self.seconds)


def _arc(metres: float, radians: float) -> Pose:
    return Pose(metres * math.cos(radians / 2), metres * math.sin(radians / 2), radians)
