"""Names and limits that users choose within. No imports, so that `--help` is quick."""

SPLITS = ("heard", "unheard", "distractor")
FEEDBACKS = ("none", "language", "actions", "dialogue")
TRIGGER_NAMES = ("learned", "random", "uniform", "uncertainty", "before-stop")
CONTROLS = ("mute", "swap-ears", "other-text", "random-actions", "no-labels", "wrong-labels")
ORACLES = ("speaker", "operator", "voice", "external", "none")
ROBOT_ORACLES = ("operator", "voice", "external", "none")
PRESETS = ("default", "paper")
HISTORIES = ("transformer", "gru")
SCHEDULES = ("trapezoid", "constant", "cosine")

MAX_INSTRUCTION_CHARACTERS = 300
MAX_SEED = 2**32 - 1
MAX_EPISODES = 100_000
SPACINGS = (0.02, 0.4)
"""Metres between two bare microphones. Training covers 0.04 to 0.25."""
ARRAY_SIZES = (2, 8)
ARRAY_WIDTHS = (0.02, 0.45)
"""Metres between the two microphones of an array that are farthest apart."""
PACES = ("steps", "smooth")
PLANNERS = ("recovery", "explore")
WORKER_TIMEOUT = 600
"""Seconds that a training worker waits for another, by default."""
