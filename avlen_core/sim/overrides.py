"""An episode with another noise floor or length of sound than it was drawn with."""

from __future__ import annotations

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
