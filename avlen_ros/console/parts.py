"""Messages as the parts of the console's page: plain values, with pictures as data URLs."""

from __future__ import annotations

import base64
import io
import math
from typing import Any

import numpy as np
from nav_msgs.msg import OccupancyGrid
from PIL import Image

from avlen_core.robot.geometry import pose_of
from avlen_core.types import Action, Array
from avlen_ros.msg import SearchState
from avlen_ros.srv import Instruct

_LARGEST_PICTURE = (640, 480)
_SEEN = {0: (38, 45, 56, 255), 100: (214, 220, 228, 255)}
_TRUE = {40: (95, 211, 141, 45), 100: (95, 211, 141, 130)}


def picture(pixels: Array, kind: str = "png") -> str:
    image, file = Image.fromarray(pixels), io.BytesIO()
    if kind == "jpeg":
        image.thumbnail(_LARGEST_PICTURE)
    image.save(file, kind, quality=88)
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"


def grid(message: OccupancyGrid, is_true: bool = False) -> dict[str, Any]:
    info = message.info
    cells = np.reshape(message.data, (info.height, info.width))
    pixels = np.zeros((*cells.shape, 4), "u1")
    for value, colour in (_TRUE if is_true else _SEEN).items():
        pixels[cells == value] = colour
    size = [info.width * info.resolution, info.height * info.resolution]
    return {"picture": picture(pixels), "size": size, "origin": pose(info.origin)}


def pose(message: Any) -> list[float]:
    return [round(value, 3) for value in pose_of(message)]


def search(state: SearchState) -> dict[str, Any]:
    belief = state.belief
    places = zip(belief.places, belief.chances, strict=True)
    return {
        "searching": state.searching,
        "message": state.message,
        "step": state.step,
        "option": state.option,
        "queriesLeft": state.queries_left,
        "category": belief.category.replace("_", " "),
        "categoryChance": belief.category_chance,
        "places": [[place.x, place.y, round(chance, 4)] for place, chance in places],
        "bearing": None if math.isnan(state.bearing) else state.bearing,
        "path": [pose(x) for x in state.path],
        "options": list(state.options),
        "dialogue": [{"byRobot": line.by_robot, "text": line.text} for line in state.dialogue],
    }


def outlook(response: Instruct.Response) -> dict[str, Any]:
    moves = [Action(move.action).word for move in response.moves]
    return {"moves": moves, "path": [pose(x) for x in response.path], "refusal": response.message}
