"""What stands between the agent and a real robot: its drivers' messages, and its wheels.

Messages are read by their fields alone, so those of `rclpy` and of a bag serve alike. Nothing here
imports ROS or PyTorch.
"""
