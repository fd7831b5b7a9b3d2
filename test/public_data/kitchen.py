"""The 7-Scenes kitchen, as a robot's upright camera would give it."""

import math

import numpy as np
from PIL import Image

from avlen_core.robot.images import upright, upright_camera
from avlen_core.types import Camera, Frame, Pose

# A plane fitted to the floor, in the recording's world frame.
UP, FLOOR = np.array([0.0067, -0.8913, -0.4534]), -1.53


def kitchen_frames(folder):
    """Each frame, with its camera and its pose on the floor."""
    left = np.cross(UP, [0, 0, 1]) / np.linalg.norm(np.cross(UP, [0, 0, 1]))
    to_floor = np.array([np.cross(left, UP), left, UP])
    for file in sorted(folder.glob("*.pose.txt")):
        right, down, ahead, (x, y, z) = (to_floor @ np.loadtxt(file)[:3]).T
        camera = Camera(640, 480, 585, 585, 320, 240, z - FLOOR, -math.asin(ahead[2]))
        roll = math.atan2(-right[2], -down[2])
        colour, depth = (
            np.array(Image.open(str(file).replace("pose.txt", name)))
            for name in ("color.jpg", "depth.png")
        )
        depth = np.where(depth == 65535, 0, depth / 1000).astype("f4")
        frame = Frame(upright(colour, camera, roll), upright(depth, camera, roll))
        yield frame, upright_camera(camera, roll), Pose(x, y, math.atan2(ahead[1], ahead[0]))
