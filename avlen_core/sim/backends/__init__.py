"""Other simulators and their data, and opening the world that some options describe."""

from __future__ import annotations

from pathlib import Path

from avlen_core.sim.world import Houses, World
from avlen_core.world_options import WorldOptions


def open_world(options: WorldOptions) -> World:
    """The other back ends are imported here, so that the built-in one starts without trimesh."""
    if options.map:
        from avlen_core.sim.maps.world import MapWorld

        return MapWorld(Path(options.map))
    if options.data:
        from avlen_core.sim.backends.soundspaces1.world import SoundSpaces

        return SoundSpaces(options)
    if options.scene:
        from avlen_core.sim.backends.habitat.world import HabitatScenes

        return HabitatScenes(options)
    if not options.built_in:
        from avlen_core.sim.backends.rendered_houses import RenderedHouses

        return RenderedHouses(options)
    return Houses()
