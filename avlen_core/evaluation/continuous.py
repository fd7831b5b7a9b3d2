"""An episode on wheels without ROS: the motion node's controller drives the simulated robot."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from avlen_core.audio.noise_floor import NoiseFloor
from avlen_core.robot.config import RobotConfig
from avlen_core.robot.controller import LISTENING_SECONDS, Controller, Stalled, Velocity
from avlen_core.sim.driving.equipment import equipped
from avlen_core.sim.driving.robot import (
    QUIET_SECONDS,
    SCAN_ANGLES,
    TICK,
    TICKS_A_PICTURE,
    SimulatedRobot,
)
from avlen_core.sim.environment import Environment
from avlen_core.sim.episodes import Episode
from avlen_core.types import Action, Array, Observation, Rig
from avlen_core.world_options import MotionOptions

_SCAN_WAYS = np.c_[np.cos(SCAN_ANGLES), np.sin(SCAN_ANGLES)]


class ContinuousEnvironment(SimulatedRobot):
    """It is stepped like `Environment`. A move that the motion node would abort ends it."""

    def __init__(
        self,
        episode: Episode,
        options: MotionOptions,
        config: RobotConfig,
        picture_width: int | None = None,
    ) -> None:
        super().__init__(episode, options, config, picture_width)
        self.config, self.controller = config, Controller(config)
        # The local map would drop the pixels that were added for a detector.
        self._coarse_camera = equipped(episode, options, config).conditions.camera
        self._floor = NoiseFloor(self.rig.ears, config.quiet_db)
        self._ticks, self.aborted = 0, False
        # A command takes effect one tick late, as it does over DDS.
        self._command = Velocity()
        self._stand(QUIET_SECONDS)
        self._floor.track(self.audio())
        self._stand(1.0)
        self.observation = self._observe()

    @property
    def rig(self) -> Rig:
        return replace(self.episode.conditions.rig, sidesteps=True)

    @property
    def done(self) -> bool:
        return super().done or self.aborted

    def step(self, action: Action) -> None:
        if action != Action.STOP:
            self.aborted = not self._carry_out(action)
        if not self.aborted:
            self.note_move(action)
            self._stand(LISTENING_SECONDS)
            self.observation = self._observe()

    def _carry_out(self, action: Action) -> bool:
        manoeuvre = self.controller.begin(action, self.odometry, self.seconds)
        try:
            for _ in range(round(self.config.move_timeout / TICK)):
                if (command := manoeuvre.velocity(self.odometry, self.seconds)) is None:
                    return True
                self.advance(command)
        except Stalled:
            pass
        return False

    def _stand(self, seconds: float) -> None:
        """The pictures of a robot at rest add nothing, so only the last is taken."""
        for left in reversed(range(round(seconds / TICK))):
            self.advance(Velocity(), looks=left < TICKS_A_PICTURE)

    def advance(self, command: Velocity, looks: bool = True) -> None:
        """One tick, which keeps the controller's local map fed."""
        self.tick(*self._command)
        self._command, self._ticks = command, self._ticks + 1
        if looks and self._ticks % TICKS_A_PICTURE == 0:
            local_map, camera = self.controller.local_map, self._coarse_camera
            local_map.add_depth(self.frame(camera).depth, camera, self.odometry)
            if self.config.scan_topic:
                ranges = self.scan()
                hit = np.isfinite(ranges)
                local_map.add_scan(ranges[hit, None] * _SCAN_WAYS[hit], self.odometry)

    def gated_audio(self) -> Array:
        audio = self.audio()
        if not self.config.track_noise:
            return audio
        self._floor.track(audio)
        return self._floor.gated(audio)

    def _observe(self) -> Observation:
        audio = self.gated_audio()
        return Observation(self.frame(), audio, self.odometry)


Played = Environment | ContinuousEnvironment
