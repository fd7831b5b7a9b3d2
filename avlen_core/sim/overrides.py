"""An episode as it was drawn, but for its noise floor, its duration or its pixels."""

from __future__ import annotations

import math
from dataclasses import replace

from avlen_core.sim.episodes import Episode


def with_sound(episode: Episode, noise_floor_db: float | None, seconds: int | None) -> Episode:
    """None leaves it as drawn. The house, start, clip, level and any distractor stay the same."""
    if noise_floor_db is not None:
        conditions = replace(episode.conditions, noise_floor_db=noise_floor_db)
        episode = replace(episode, conditions=conditions)
    if seconds is not None:
        target, *others = episode.sources
        stated = {name: x for name, x in episode.stated.items() if name != "sound_seconds"}
        sources = (target._replace(seconds=seconds), *others)
        episode = replace(episode, sources=sources, stated=stated)
    return episode


def with_pictures(episode: Episode, least_width: int | None) -> Episode:
    """The same camera, with enough pixels. An odd multiple keeps each ray that it had."""
    camera = episode.conditions.camera
    zoom = math.ceil((least_width or 1) / camera.width) | 1
    if zoom == 1:
        return episode
    camera = camera.resized(zoom * camera.width, zoom * camera.height)
    return replace(episode, conditions=replace(episode.conditions, camera=camera))
