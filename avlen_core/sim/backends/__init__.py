"""Other simulators and their data, and opening the world that some options describe."""

from __future__ import annotations

from avlen_core.seams import WORLD
from avlen_core.sim.world import Houses, World
from avlen_core.world_options import WorldOptions


def open_world(options: WorldOptions) -> World:
    world: World = WORLD.build(options.world_name, options)
    return world


def open_houses(options: WorldOptions) -> World:
    if options.built_in:
        return Houses()
    # Only now, so that the built-in world starts without trimesh.
    from avlen_core.sim.backends.rendered_houses import RenderedHouses

    return RenderedHouses(options)
