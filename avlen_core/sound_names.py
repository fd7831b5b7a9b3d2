"""The sounds that the tagger names, and the classes of AudioSet that speak for each.

The table is model-written. It holds every sound of `categories.py`, and some that need no object.
"""

from __future__ import annotations

import re
import unicodedata

from avlen_core.categories import SOUNDS_OF_OBJECT, UNKNOWN

OTHER = "other"
CLASSES_OF_SOUND: dict[str, tuple[str, ...]] = {
    "door_wood_knock": ("Knock", "Door", "Slam"),
    "door_wood_creaks": ("Creak", "Squeak", "Sliding door"),
    "doorbell": ("Doorbell", "Ding-dong"),
    "coughing": ("Cough", "Throat clearing"),
    "sneezing": ("Sneeze", "Sniff"),
    "laughing": ("Laughter", "Giggle", "Snicker", "Belly laugh", "Chuckle, chortle"),
    "clapping": ("Clapping", "Applause", "Hands", "Finger snapping"),
    "footsteps": ("Walk, footsteps", "Run", "Shuffle"),
    "drinking_sipping": ("Gargling", "Chewing, mastication", "Biting", "Burping, eructation"),
    "fall": ("Thump, thud", "Thunk"),
    "speech": ("Speech", "Child speech, kid speaking", "Conversation", "Whispering"),
    "dog": ("Dog", "Bark", "Yip", "Howl", "Bow-wow", "Growling", "Whimper (dog)"),
    "cat": ("Cat", "Purr", "Meow", "Caterwaul"),
    "water_drops": ("Drip", "Plop"),
    "pouring_water": (
        *("Water tap, faucet", "Sink (filling or washing)", "Pour", "Trickle, dribble"),
        *("Fill (with liquid)", "Water", "Liquid"),
    ),
    "brushing_teeth": ("Toothbrush", "Electric toothbrush"),
    "toilet_flush": ("Toilet flush",),
    "shower_spray": ("Bathtub (filling or washing)", "Spray"),
    # AudioSet has no washing machine, and hears one as a motor or as something on rails.
    "washing_machine": ("Engine", "Idling", "Mechanisms", "Pump (liquid)", "Slosh", "Train"),
    "broadcast": ("Television", "Radio", "Narration, monologue"),
    "music": ("Music", "Singing"),
    "crackling_fire": ("Fire", "Crackle"),
    "clock_tick": ("Clock", "Tick", "Tick-tock"),
    # Beeps and buzzers speak as much for a smoke alarm, and so are left out.
    "clock_alarm": ("Alarm clock",),
    "keyboard_typing": ("Typing", "Typewriter", "Computer keyboard"),
    "mouse_click": ("Clicking",),
    "frying": ("Frying (food)", "Sizzle"),
    "kettle": ("Boiling", "Steam whistle", "Steam"),
    "fridge_hum": ("Hum", "Mains hum"),
    "snoring": ("Snoring", "Snort"),
    "breathing": ("Breathing", "Wheeze", "Gasp", "Pant", "Sigh"),
    "crying_baby": ("Baby cry, infant cry", "Crying, sobbing", "Whimper"),
    "cutlery": ("Dishes, pots, and pans", "Cutlery, silverware", "Chink, clink"),
    "can_opening": ("Burst, pop",),
    "vacuum_cleaner": ("Vacuum cleaner", "Hair dryer"),
    "rain": ("Rain", "Raindrop", "Rain on surface", "Thunderstorm", "Thunder"),
    "chirping_birds": (
        *("Bird", "Bird vocalization, bird call, bird song", "Chirp, tweet", "Squawk"),
        *("Pigeon, dove", "Crow"),
    ),
    "glass_breaking": ("Shatter", "Glass", "Breaking", "Smash, crash"),
    "smoke_alarm": ("Smoke detector, smoke alarm", "Fire alarm"),
    "shout": ("Shout", "Yell", "Bellow", "Screaming", "Children shouting"),
    "phone": ("Telephone", "Telephone bell ringing", "Ringtone"),
    OTHER: (
        *("Siren", "Car alarm", "Blender", "Microwave oven", "Drill", "Power tool", "Sawing"),
        *("Printer", "Sewing machine", "Zipper (clothing)", "Whistling", "Chirp tone", "Boing"),
    ),
}
CATEGORY_OF_SOUND = dict.fromkeys(CLASSES_OF_SOUND, UNKNOWN) | {"speech": "person"}
CATEGORY_OF_SOUND |= {
    sound: name for name, sounds in SOUNDS_OF_OBJECT.items() for sound in sounds if name != UNKNOWN
}
GROUPS = {"running_water": ("pouring_water", "shower_spray")}
"""Names for any of several sounds, at any object or at none."""

_SYNONYMS = {
    "fire_alarm": "smoke_alarm",
    "smoke_detector": "smoke_alarm",
    "breaking_glass": "glass_breaking",
    "call_for_help": "shout",
    "scream": "shout",
    "telephone": "phone",
    "knock": "door_wood_knock",
}
_CATEGORY_OF_NAME = CATEGORY_OF_SOUND | dict.fromkeys(GROUPS, UNKNOWN)
_CATEGORY_OF_NAME |= {name: name for name in SOUNDS_OF_OBJECT}
KNOWN_NAMES = (*_CATEGORY_OF_NAME, *_SYNONYMS)
"""Those of categories and of sounds."""


def sound_key(name: str) -> str:
    """The same for a name however it is spaced, capitalised or composed, and for its synonyms."""
    words = re.split(r"[\s_-]+", unicodedata.normalize("NFC", name).strip().lower())
    key = "_".join(words[1:] if len(words) > 1 and words[0] in ("a", "an", "the") else words)
    return _SYNONYMS.get(key, key)


def category_of_sound(name: str) -> str | None:
    """None for a name that is no category's and no known sound's."""
    return _CATEGORY_OF_NAME.get(sound_key(name))
