"""A simulated robot that drives on two wheels, off the grid, and has a real one's faults."""
