"""Simulators in processes of their own.

habitat-sim is tied to another Python than ROS's. SoundSpaces' engine exports a C++ runtime that
aborts LLVM if the two meet, and both print to stdout. All here but `pool` runs in the worker, so it
imports nothing of this package and keeps to Python 3.7.
"""
