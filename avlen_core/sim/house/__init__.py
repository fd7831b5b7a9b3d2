"""Generated houses: floor plans, furniture, and the renderer that draws them."""

from avlen_core.sim.house.building import House, empty_room, generate_house

__all__ = ["House", "empty_room", "generate_house"]
