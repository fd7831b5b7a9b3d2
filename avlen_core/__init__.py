"""Audio-visual-language navigation (AVLEN), with no dependency on ROS."""

__version__ = "0.1.0"
