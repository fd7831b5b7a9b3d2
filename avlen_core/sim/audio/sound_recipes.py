"""A recipe for each sound in the category table.

Every call draws another source (its pitch, resonances, rhythm and mix), not only other noise.
"""

from collections.abc import Callable

import numpy as np

from avlen_core.sim.audio.synthesis import CLIP_SECONDS, Synth, swell, times
from avlen_core.types import Array

_T = times(CLIP_SECONDS)


def _few(s: Synth, low: int, high: int) -> int:
    return int(s.rng.integers(low, high + 1))


def _pulsing(s: Synth, rate: tuple[float, float], depth: float) -> Array:
    return 1 + depth * np.sin(2 * np.pi * s.draw(*rate) * _T + s.draw(0.1, 6))


def _creak(s: Synth) -> Array:
    body = [s.draw(400, 1000), s.draw(1200, 3000)]
    slip = s.tone(s.draw(60, 500) * s.wander(s.draw(2, 7), 0.3), 40, 0.2)
    return s.shaped(slip, body, 0.25) * s.wander(3, 0.7)


def _doorbell(s: Synth) -> Array:
    pitch, ring = s.draw(520, 1100), s.draw(0.2, 0.45)
    pitches = pitch, pitch / s.draw(1.18, 1.35)
    chimes = [s.struck((p, p), (ring, ring), 2, 0.02) for p in pitches]
    order = iter(range(100))
    return s.repeated(lambda: chimes[next(order) % 2](), (0.35, 0.6), 0.02, 2)


def _sneeze(s: Synth) -> Array:
    intake = s.voice((200, 480), (0.1, 0.25), (550, 900), (0.3, 1), 0.8)
    blast = s.burst((2000, 5000), (0.15, 0.35), 0.05)
    return s.repeated(lambda: np.concatenate([s.draw(0.2, 0.7) * intake(), blast()]), (0.9, 1.6))


def _fall(s: Synth) -> Array:
    thud = s.repeated(s.struck((50, 110), (0.05, 0.12), 5, 0.3), (0.12, 0.3), 0.6, 2)
    return s.mix(thud, (s.repeated(s.burst((400, 1500), (0.1, 0.3)), (0.7, 1.3)), (0.1, 0.4)))


def _water(s: Synth, centre: tuple[float, float], bubbles: tuple[float, float]) -> Array:
    rush = s.noise(s.draw(*centre), s.draw(0.9, 1.8)) * s.wander(s.draw(8, 25), 0.25)
    gurgle = s.repeated(s.glide(bubbles, (0.015, 0.05), (1.1, 1.8)), (0.025, 0.07), 1.0)
    return s.mix(rush, (gurgle, (0.4, 1.4)))


def _broadcast(s: Synth) -> Array:
    speech = s.voice((90, 240), (0.12, 0.24), (450, 650), (0.02, 0.15), vowels=1.6)
    hiss = s.repeated(s.burst((3500, 6000), (0.04, 0.1)), (0.4, 0.8), 0.8)
    return s.mix(s.repeated(speech, (0.15, 0.26), 0.3, _few(s, 7, 14)), (hiss, (0.1, 0.3)))


def _music(s: Synth) -> Array:
    key, beat, bright, fade = s.draw(130, 400), s.draw(0.16, 0.5), s.draw(0.7, 2), s.draw(0.15, 1)
    t = times(1.6 * beat)

    def chord() -> Array:
        steps = s.rng.choice([-12, -5, 0, 2, 4, 7, 9, 12], _few(s, 1, 3))
        notes = [s.tone(np.full(len(t), key * 2 ** (step / 12)), 8, bright) for step in steps]
        return np.sum(notes, axis=0) * np.exp(-t / fade) * swell(len(t), 0.03)

    drums = s.repeated(s.burst((150, 6000), (0.04, 0.1)), (beat, beat), 0.01)
    return s.mix(s.repeated(chord, (beat, beat), 0.01), (drums, (0.05, 0.5)))


def _alarm(s: Synth) -> Array:
    if s.rng.random() < 0.35:
        return s.repeated(s.struck((1500, 3000), (0.06, 0.2), 5, 0.2), (0.035, 0.07), 0.03)
    beep = s.tone(np.full(len(times(s.draw(0.05, 0.11))), s.draw(900, 4000)), _few(s, 1, 4))
    return s.repeated(lambda: beep, (0.12, 0.22), 0.005, _few(s, 3, 6))


def _snore(s: Synth) -> Array:
    rattle = s.voice((28, 90), (0.8, 1.3), (130, 420), (0.1, 0.6), 0.55)
    out = s.burst((600, 1800), (0.5, 0.9), 0.3)
    return s.repeated(lambda: np.concatenate([rattle(), 0.25 * out()]), (1.9, 2.6), 0.1)


def _glass(s: Synth) -> Array:
    def shatter() -> Array:
        shards = s.repeated(s.struck((1800, 4500), (0.01, 0.05), 6, 0.8), (0.015, 0.04), 1.5)
        t = times(1.0)
        crash = s.noise(s.draw(2500, 6000), 1.5, 1.0) * np.exp(-t / 0.06)
        return shards[-len(t) :] * np.exp(-t / s.draw(0.15, 0.35)) + 1.5 * crash

    return s.repeated(shatter, (1.2, 1.8))


def _other(s: Synth) -> Array:
    """Warbles and sweeps, like nothing in the table."""
    carrier = s.draw(150, 2500) * _pulsing(s, (0.7, 20), s.draw(0.15, 0.6))
    return s.tone(carrier, _few(s, 1, 10), s.draw(0.3, 2)) * _pulsing(s, (1, 30), s.draw(0.1, 1))


RECIPES: dict[str, Callable[[Synth], Array]] = {
    "door_wood_knock": lambda s: s.repeated(
        s.struck((110, 330), (0.015, 0.045), 7, 0.4), (0.13, 0.28), 0.08, _few(s, 2, 5)
    ),
    "door_wood_creaks": _creak,
    "doorbell": _doorbell,
    "coughing": lambda s: s.repeated(
        s.voice((110, 300), (0.15, 0.32), (350, 750), (1.2, 5), 0.05),
        (0.28, 0.5),
        0.2,
        _few(s, 2, 3),
    ),
    "sneezing": _sneeze,
    "laughing": lambda s: s.repeated(
        s.voice((150, 420), (0.09, 0.16), (600, 950), (0.2, 1)), (0.17, 0.26), 0.08, _few(s, 4, 8)
    ),
    "clapping": lambda s: s.repeated(s.burst((900, 2500), (0.015, 0.04), 0.03), (0.06, 0.4), 0.3),
    "footsteps": lambda s: s.repeated(
        s.struck((60, 200), (0.015, 0.04), 4, 0.8), (0.42, 0.75), 0.08
    ),
    "drinking_sipping": lambda s: s.mix(
        s.repeated(s.glide((180, 450), (0.06, 0.14), (0.5, 2)), (0.6, 1)),
        (s.repeated(s.burst((1500, 3500), (0.15, 0.4), 0.6), (0.8, 1.4)), (0.3, 1)),
    ),
    "fall": _fall,
    "dog": lambda s: s.repeated(
        s.voice((220, 650), (0.12, 0.26), (480, 1100), (0.15, 0.9)),
        (0.3, 0.65),
        0.25,
        _few(s, 2, 4),
    ),
    "cat": lambda s: s.repeated(
        s.voice((480, 850), (0.55, 1.0), (900, 1600), (0.01, 0.08), 0.4), (1.0, 1.6)
    ),
    "water_drops": lambda s: s.repeated(
        s.glide((600, 1900), (0.025, 0.07), (1.3, 2.4)), (0.25, 0.9)
    ),
    "pouring_water": lambda s: _water(s, (1500, 4000), (600, 2000)),
    "brushing_teeth": lambda s: s.repeated(
        s.burst((2500, 6000), (0.1, 0.17), 0.45), (0.11, 0.2), 0.1
    ),
    "toilet_flush": lambda s: s.mix(
        _water(s, (500, 1400), (150, 500)) * s.wander(0.8, 0.5), (s.noise(150, 1), (0.3, 0.9))
    ),
    "shower_spray": lambda s: s.mix(
        s.noise(s.draw(3000, 6500), s.draw(1, 2)), (s.noise(s.draw(300, 700), 0.6), (0.15, 0.5))
    ),
    "washing_machine": lambda s: s.mix(
        s.noise(s.draw(120, 450), s.draw(1, 1.8)) * _pulsing(s, (0.8, 9), s.draw(0.3, 0.7)),
        (s.hum((90, 320), 10, 1, 0.02), (0.2, 0.8)),
        (s.repeated(s.burst((800, 2500), (0.25, 0.5), 0.4), (0.6, 1.1), 0.05), (0.1, 0.6)),
    ),
    "broadcast": _broadcast,
    "music": _music,
    "crackling_fire": lambda s: s.mix(
        s.crackle((8, 70), (1500, 5000)),
        (s.noise(s.draw(60, 200), 1.3) * s.wander(5, 0.3), (0.2, 1.5)),
    ),
    "clock_tick": lambda s: s.repeated(
        s.struck((900, 3200), (0.004, 0.02), 6, 0.7), (0.22, 1.0), 0.005
    ),
    "clock_alarm": _alarm,
    "keyboard_typing": lambda s: s.repeated(
        s.struck((350, 1500), (0.004, 0.012), 8, 1.2), (0.07, 0.17), 0.9, _few(s, 8, 20)
    ),
    "mouse_click": lambda s: s.repeated(
        s.struck((2200, 5000), (0.0015, 0.004), 4, 1.0), (0.07, 0.12), 0.15, 2 * _few(s, 1, 2)
    ),
    "frying": lambda s: s.mix(
        s.crackle((250, 1200), (4000, 7000)), (s.noise(6000, 1) * s.wander(6, 0.2), (0.3, 1))
    ),
    "kettle": lambda s: s.mix(
        s.hum((1400, 3200), 2, 2, s.draw(0.004, 0.025)) * s.wander(9, 0.15),
        (s.noise(s.draw(800, 3000), 1.5), (0.15, 0.7)),
    ),
    "fridge_hum": lambda s: s.mix(
        s.hum((48, 125), 30, s.draw(0.7, 1.3), 0.0005), (s.noise(s.draw(300, 1500), 2), (0.08, 0.3))
    ),
    "snoring": _snore,
    "breathing": lambda s: s.repeated(s.burst((600, 2200), (0.7, 1.1), 0.45), (1.0, 1.5), 0.15),
    "crying_baby": lambda s: s.repeated(
        s.voice((340, 520), (0.5, 1.1), (900, 1400), (0.05, 0.35), 0.25), (0.75, 1.3)
    ),
    "cutlery": lambda s: s.mix(
        s.repeated(s.struck((1400, 3200), (0.04, 0.14), 6, 0.2), (0.3, 0.7), 1.0),
        (s.repeated(s.struck((700, 1500), (0.02, 0.06), 5, 0.4), (0.4, 0.9), 1.0), (0.3, 1)),
    ),
    "can_opening": lambda s: s.mix(
        s.repeated(s.burst((4000, 7000), (0.12, 0.35), 0.02), (0.9, 1.4)),
        (s.repeated(s.struck((900, 2200), (0.01, 0.03), 6, 1), (0.8, 1.4), 0.5), (0.4, 1)),
    ),
    "vacuum_cleaner": lambda s: s.mix(
        s.noise(s.draw(700, 2500), s.draw(1.5, 2.5)) * s.wander(1.5, 0.1),
        (s.hum((250, 750), 14, 0.5, 0.006), (0.3, 1)),
    ),
    "rain": lambda s: s.mix(
        s.noise(s.draw(1000, 3000), s.draw(1.8, 3)), (s.crackle((40, 250), (900, 3000)), (0.4, 1))
    ),
    "chirping_birds": lambda s: s.repeated(
        s.glide((2500, 5000), (0.05, 0.15), (0.55, 1.7)), (0.08, 0.22), 0.25, _few(s, 3, 8)
    ),
    "glass_breaking": _glass,
    "other": _other,
}
