"""The built-in world, and the interface that other simulators fill."""
