"""`avlen ros`: its commands, the check of a robot, and running nodes without `ros2`."""
