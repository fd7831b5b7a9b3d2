"""The simulated robot's config, and the sensors that it gives an episode."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

from avlen_core.errors import UserError
from avlen_core.robot.config import RobotConfig
from avlen_core.sim.episodes import Episode
from avlen_core.sim.hrtf import microphone_array, microphones, model_head
from avlen_core.types import Camera
from avlen_core.world_options import MotionOptions

_BENCHMARK_ROBOT = RobotConfig(use_tf=True, scan_topic="scan", track_noise=True)
_DEPTH_NOISE, _DEPTH_HOLES = 0.003, 0.05


def simulated_config(options: MotionOptions) -> RobotConfig:
    """The user's robot, or else one with the benchmark's camera and head, and a scanner."""
    config = RobotConfig.read(options.config) if options.config else _BENCHMARK_ROBOT
    config = config.replace(
        pace=options.pace or config.pace, planner=options.planner or config.planner
    )
    config = config.replace(map_topic="map" if options.known_map else "", map_frame="map")
    if config.pace == "smooth" and options.sound_lasts == "steps":
        raise UserError("at the smooth pace a sound lasts for seconds: add --pace steps")
    if config.pace != "smooth" and options.planner:
        raise UserError("a planner needs the smooth pace: add --pace smooth")
    if not options.config:
        return config
    # The simulator has its own microphones and clock, raw pictures, an upright camera and no Nav2.
    plain: dict[str, Any] = {
        name: re.sub("/compressed(Depth)?$", "", getattr(config, name))
        for name in ("colour_topic", "depth_topic")
    }
    plain |= {"microphone": "", "max_stamp_error": 0.0, "drive": "cmd_vel"}
    plain |= {"left_channel": 0, "right_channel": 1, "audio_gain_db": 0.0, "camera_roll": 0.0}
    plain |= {"array_channels": "", "topic_per_channel": False}
    # A map and its rooms are of the user's own building.
    plain |= {"map_file": "", "rooms_file": "", "things_file": ""}
    return config.replace(**plain)


def equipped(episode: Episode, options: MotionOptions, config: RobotConfig) -> Episode:
    """The episode with the robot's sensors, and their faults. On the grid it stays as it is."""
    if not options.continuous:
        return episode
    camera = Camera()
    if options.config:
        # The field of view of a RealSense D435's colour camera.
        camera = Camera.from_fov(128, 72, 69.0, config.camera_height, config.camera_pitch)
        camera = replace(camera, offset=config.mounting.offset)
    ears = config.layout().ears
    pair = microphones(ears.spacing) if ears.spacing else model_head()
    conditions = replace(
        episode.conditions,
        camera=camera,
        hrtf=microphone_array(ears) if ears.positions else pair,
        depth_noise=_DEPTH_NOISE,
        depth_holes=_DEPTH_HOLES,
        useless_colour=not config.colour_topic,
    )
    return replace(episode, conditions=conditions)
