"""The table of objects, and of the sounds that each one makes."""

from avlen_core.errors import unknown_name

UNKNOWN = "unknown"

SOUNDS_OF_OBJECT: dict[str, tuple[str, ...]] = {
    "door": ("door_wood_knock", "door_wood_creaks", "doorbell"),
    "person": (
        "coughing",
        "sneezing",
        "laughing",
        "clapping",
        "footsteps",
        "drinking_sipping",
        "fall",
    ),
    "pet": ("dog", "cat"),
    "sink": ("water_drops", "pouring_water", "brushing_teeth"),
    "toilet": ("toilet_flush",),
    "shower": ("shower_spray",),
    "washing_machine": ("washing_machine",),
    "tv": ("broadcast", "music"),
    "fireplace": ("crackling_fire",),
    "clock": ("clock_tick", "clock_alarm"),
    "computer": ("keyboard_typing", "mouse_click"),
    "stove": ("frying", "kettle"),
    "fridge": ("fridge_hum",),
    "bed": ("snoring", "breathing", "crying_baby"),
    "table": ("cutlery", "can_opening"),
    "vacuum": ("vacuum_cleaner",),
    "window": ("rain", "chirping_birds", "glass_breaking"),
    UNKNOWN: ("other",),
}

CATEGORIES = tuple(SOUNDS_OF_OBJECT)
"""What a sound can be taken for. A sound of the last, `unknown`, may come from any object."""

SOUNDING_OBJECTS = CATEGORIES[:-1]
OBJECTS = (*SOUNDING_OBJECTS, "sofa", "plant", "bookshelf")
LANDMARKS = (*OBJECTS, "doorway")
LABELS = (*LANDMARKS, "wall", "floor")
"""What a pixel can show. Each tuple above starts with the one before, so indices agree."""

WALL = LABELS.index("wall")
FLOOR = LABELS.index("floor")
DOORWAY = LABELS.index("doorway")

_CATEGORY_OF_NAME = {
    name: category for category, sounds in SOUNDS_OF_OBJECT.items() for name in (category, *sounds)
}


def category_of(name: str) -> str:
    """The category for an object's or a sound's name, however it is spaced or capitalised."""
    key = "_".join(name.lower().replace("-", " ").split())
    if key not in _CATEGORY_OF_NAME:
        raise unknown_name("category", name, _CATEGORY_OF_NAME)
    return _CATEGORY_OF_NAME[key]
