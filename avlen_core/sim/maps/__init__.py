"""A Nav2 occupancy map as a building to search in."""
