"""One episode for a robot on wheels. Only its sensors and odometry are for the agent."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from avlen_core.robot.config import RobotConfig
from avlen_core.sim.driving.directions import directions
from avlen_core.sim.driving.obstacles import Obstacles
from avlen_core.sim.environment import Outcome
from avlen_core.sim.episodes import MAX_STEPS, Episode
from avlen_core.sim.house.renderer import Renderer
from avlen_core.sim.hrtf import microphones, model_head
from avlen_core.sim.overrides import with_pictures
from avlen_core.sim.scene import in_reach
from avlen_core.sim.soundscape import Source, record
from avlen_core.types import ROUTE_STEPS, SAMPLE_RATE, Action, Array, Camera, Frame, Pose, Route
from avlen_core.world_options import MotionOptions

TICK = 0.05
"""Seconds between two readings of the odometry."""
TICKS_A_PICTURE = 4
QUIET_SECONDS = 2.0
"""Before the sound begins."""
SCAN_ANGLES = np.radians(np.arange(360))
SCAN_RANGE = (0.12, 8.0)
SCAN_HEIGHT = 0.18

_BENCHMARK_ROBOT = RobotConfig(use_tf=True, scan_topic="scan", track_noise=True)
_DEPTH_NOISE, _DEPTH_HOLES, _NEAREST_DEPTH = 0.003, 0.05, 0.28
_SCAN_NOISE = 0.01
_ACCELERATIONS = np.array([1.5, 5.0]) * TICK
_ODOMETRY_SCALE = (0.01, 0.002)
_ODOMETRY_WANDER = math.radians(0.25)
_MOTOR_NOISE_DB = -55.0


class Stance(NamedTuple):
    """Where the robot stood between two moves."""

    pose: Pose
    odometry: Pose
    sounding: bool


@dataclass(frozen=True)
class Drive:
    """What an episode on wheels adds to its outcome."""

    collisions: int
    seconds: float
    stances: tuple[Stance, ...]
    """At the start, and after each move."""

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Drive:
        stances = (Stance(Pose(*a), Pose(*b), on) for a, b, on in values["stances"])
        return cls(values["collisions"], values["seconds"], tuple(stances))


def simulated_config(options: MotionOptions) -> RobotConfig:
    """The user's robot, or else one with the benchmark's camera and head, and a scanner."""
    if not options.config:
        return _BENCHMARK_ROBOT
    config = RobotConfig.read(options.config)
    # The simulator has its own microphones and clock, raw pictures, an upright camera and no Nav2.
    plain: dict[str, Any] = {
        name: re.sub("/compressed(Depth)?$", "", getattr(config, name))
        for name in ("colour_topic", "depth_topic")
    }
    plain |= {"microphone": "", "max_stamp_error": 0.0, "drive": "cmd_vel"}
    plain |= {"left_channel": 0, "right_channel": 1, "audio_gain_db": 0.0, "camera_roll": 0.0}
    return config.replace(**plain)


class SimulatedRobot:
    def __init__(
        self,
        episode: Episode,
        options: MotionOptions,
        config: RobotConfig,
        picture_width: int | None = None,
    ) -> None:
        assert isinstance(episode.scene.sight, Renderer)
        self.episode = with_pictures(equipped(episode, options, config), picture_width)
        self._radius, self._counts_steps = config.robot_radius, options.sound_lasts == "steps"
        self._obstacles = Obstacles(episode.scene.sight.solids, 0.02, config.robot_height)
        self._scanned = Obstacles(episode.scene.sight.solids, SCAN_HEIGHT, SCAN_HEIGHT)
        self._rng, self._sensor_rng = np.random.default_rng([episode.seed, 1]).spawn(2)
        self.pose, self.odometry = self._start(), Pose()
        self.velocity = np.zeros(2)
        """m/s and rad/s."""
        self._scales = 1 + self._rng.normal(0, _ODOMETRY_SCALE)
        self.seconds = -QUIET_SECONDS
        """Since the sound began."""
        self.stopped, self._touching = False, False
        self._collisions, self._travelled, self._driven_at = 0, 0.0, -math.inf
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
        metres, radians = (self.velocity * TICK).tolist()
        if not metres and not radians:
            return
        self._driven_at = self.seconds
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
            self.seconds, self._driven_at = -QUIET_SECONDS, -math.inf

    def frame(self) -> Frame:
        conditions = self.episode.conditions
        clean = self.episode.scene.sight.render(self.pose, conditions.camera)
        colour, depth = conditions.degrade(clean, self._sensor_rng)
        return Frame(colour, np.where(depth < _NEAREST_DEPTH, np.float32(0), depth))

    def scan(self) -> Array:
        """Metres along each of SCAN_ANGLES from the robot's centre, or infinity."""
        ranges = self._scanned.ranges(self.pose, SCAN_ANGLES, SCAN_RANGE[1])
        return ranges + self._sensor_rng.normal(0, _SCAN_NOISE, len(ranges))

    def audio(self) -> Array:
        """(2, 16000) the last second, as heard from where the robot is now."""
        episode, conditions = self.episode, self.episode.conditions
        if self.seconds - self._driven_at < 1:
            louder = max(conditions.noise_floor_db, _MOTOR_NOISE_DB)
            conditions = replace(conditions, noise_floor_db=louder)
        playing = [self._last_seconds_of(source) for source in episode.sources]
        sources = [source for source in playing if source.clip.any()]
        return record(episode.scene.acoustics, sources, 1, self.pose, conditions, self._sensor_rng)

    def directions(self, steps: int) -> tuple[list[Pose], list[Action]]:
        return directions(self.episode, self._obstacles, self.pose, self._radius + 0.06, steps)

    def route(self) -> Route:
        return self.episode.route(*self.directions(ROUTE_STEPS))

    @property
    def outcome(self) -> Outcome:
        """Distances to the goal are those of the grid, from its nearest node."""
        episode, place = self.episode, np.array([self.pose[:2]])
        paths, there = episode.paths, in_reach(place, episode.goal, episode.scene.walls)[0]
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
        return Drive(self._collisions, round(self.seconds, 2), tuple(self._stances))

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

    def _last_seconds_of(self, source: Source) -> Source:
        """The source with a clip of two seconds: the first is for its reverberation."""
        samples = round((self.seconds - 2) * SAMPLE_RATE) + np.arange(2 * SAMPLE_RATE)
        if self._counts_steps or source.seconds >= MAX_STEPS:
            playing = (samples >= 0) & (self.steps < source.seconds)
        else:
            playing = (samples >= 0) & (samples < source.seconds * SAMPLE_RATE)
        return source._replace(clip=source.clip.take(samples, mode="wrap") * playing, seconds=2)


def _arc(metres: float, radians: float) -> Pose:
    return Pose(metres * math.cos(radians / 2), metres * math.sin(radians / 2), radians)


def equipped(episode: Episode, options: MotionOptions, config: RobotConfig) -> Episode:
    """The episode with the robot's sensors, and their faults. On the grid it stays as it is."""
    if not options.continuous:
        return episode
    camera = Camera()
    if options.config:
        # The field of view of a RealSense D435's colour camera.
        camera = Camera.from_fov(128, 72, 69.0, config.camera_height, config.camera_pitch)
        camera = replace(camera, offset=config.mounting.offset)
    spacing = config.microphone_spacing
    conditions = replace(
        episode.conditions,
        camera=camera,
        hrtf=microphones(spacing) if spacing else model_head(),
        depth_noise=_DEPTH_NOISE,
        depth_holes=_DEPTH_HOLES,
        useless_colour=not config.colour_topic,
    )
    return replace(episode, conditions=conditions)
