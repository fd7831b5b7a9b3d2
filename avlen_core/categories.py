"""The table of objects, and of the sounds that each one makes."""

from avlen_core.errors import unknown_name

__all__ = [
    "CATEGORIES",
    "DOORWAY",
    "FLOOR",
    "LABELS",
    "LANDMARKS",
    "OBJECTS",
    "SOUNDING_OBJECTS",
    "SOUNDSPACES_CATEGORIES",
    "SOUNDS_OF_OBJECT",
    "UNKNOWN",
    "WALL",
    "category_of",
    "category_of_label",
    "nearest_category",
]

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

SOUNDSPACES_CATEGORIES = (
    *("chair", "table", "picture", "cabinet", "cushion", "sofa", "bed", "chest_of_drawers"),
    *("plant", "sink", "toilet", "stool", "towel", "tv_monitor", "shower", "bathtub", "counter"),
    *("fireplace", "gym_equipment", "seating", "clothes"),
)
"""Those of the paper's episodes, in its order."""

# What Matterport3D, HM3D and Replica call the objects that make sounds here.
_LABELS_OF_OBJECT = {
    "sink": ("bathroom_sink", "kitchen_sink", "washbasin"),
    "shower": ("bathtub", "shower_stall", "shower_cabin"),
    "washing_machine": ("washer", "washer_dryer", "clothes_dryer", "laundry_machine"),
    "tv": ("tv_monitor", "tv_screen", "television", "led_tv", "wall_tv"),
    "clock": ("wall_clock", "alarm_clock"),
    "computer": ("laptop", "monitor", "computer_desk"),
    "stove": ("oven", "cooktop", "stovetop", "oven_and_stove"),
    "fridge": ("refrigerator",),
    "table": ("dining_table", "coffee_table", "kitchen_table", "desk"),
    "vacuum": ("vacuum_cleaner",),
}
_CATEGORY_OF_LABEL = {
    label: name for name in SOUNDING_OBJECTS for label in (name, *_LABELS_OF_OBJECT.get(name, ()))
}
_CATEGORY_OF_NAME = {
    name: category for category, sounds in SOUNDS_OF_OBJECT.items() for name in (category, *sounds)
}


def category_of(name: str) -> str:
    """The category for an object's or a sound's name, however it is spaced or capitalised."""
    key = _key(name)
    if key not in _CATEGORY_OF_NAME:
        raise unknown_name("category", name, _CATEGORY_OF_NAME)
    return _CATEGORY_OF_NAME[key]


def category_of_label(label: str) -> str | None:
    """The category for an annotated object of a scene. None if it makes no sound here."""
    return _CATEGORY_OF_LABEL.get(_key(label))


def nearest_category(name: str) -> str:
    """Like `category_of`, and it knows SoundSpaces' categories. Most of those are `unknown`."""
    if name in SOUNDSPACES_CATEGORIES:
        return category_of_label(name) or UNKNOWN
    return category_of(name)


def _key(name: str) -> str:
    return "_".join(name.lower().replace("-", " ").split())
