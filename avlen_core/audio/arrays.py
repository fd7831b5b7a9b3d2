"""Arrays of microphones: as users name or describe them, and the pairs within one."""

from __future__ import annotations

import cmath
import math
import re
import reprlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from avlen_core.choices import ARRAY_SIZES, ARRAY_WIDTHS, SPACINGS
from avlen_core.errors import UserError
from avlen_core.types import Array, Ears

_CLOSEST = 0.005
_FARTHEST_FROM_THE_ROBOT = 2.0
_BEST_SPACING = 0.14
"""The middle of what the localiser was trained on."""
_OFF_THE_LINE = 0.003


class Layout(NamedTuple):
    """Microphones, and the channel of their device that carries each."""

    ears: Ears
    channels: tuple[int, ...]
    device_channels: int
    """How many to ask the device for."""

    def channels_of(self, count: int) -> list[int] | None:
        """In a recording of `count` channels: all of the device's, or only the microphones'."""
        if count == len(self.channels):
            return [sorted(self.channels).index(channel) for channel in self.channels]
        return list(self.channels) if count == self.device_channels else None


class Pair(NamedTuple):
    """Two microphones of an array, as the ears of a listener who faces `yaw`."""

    channels: list[int]
    """Left, then right."""
    ears: Ears
    yaw: float

    def of(self, audio: Array) -> Array:
        """Its two channels of (channels, samples), as a view."""
        left, right = self.channels
        return audio[left :: right - left][:2]


def _ring(radius: float, first_deg: float, step_deg: float) -> list[complex]:
    count = round(360 / abs(step_deg))
    return [cmath.rect(radius, math.radians(first_deg + k * step_deg)) for k in range(count)]


# Each one's microphones from above, the channel of the first, and the device's count of channels.
# All is as in ODAS's configs, but that the USB array's axes lie between its microphones.
KNOWN_ARRAYS = {
    "respeaker_usb_4": (_ring(0.0323, 45, 90), 1, 6),
    "respeaker_pi_4": (_ring(0.0405, 180, -90), 0, 4),
    "respeaker_pi_6": (_ring(0.0463, 120, 60), 0, 8),
}


def read_array(text: str, channels: Sequence[int] = (), yaw: float = 0.0) -> Layout:
    """From a name of KNOWN_ARRAYS, or "X,Y; X,Y; …" in metres. `yaw` turns it to the left."""
    name = re.sub(r"[\s-]+", "_", text.strip().lower())
    places, first, count = KNOWN_ARRAYS.get(name) or (_places(text), 0, 0)
    channels = tuple(channels or range(first, first + len(places)))
    if not len(places) == len(channels) == len(set(channels)):
        raise UserError(f"{len(places)} microphones need as many different array_channels")
    turned = [place * cmath.rect(1, yaw) for place in places]
    positions = tuple((round(place.real, 6), round(place.imag, 6)) for place in turned)
    check_positions(positions)
    ears, (ahead, apart) = (
        Ears(positions=positions),
        np.subtract(positions[0], positions[1]).tolist(),
    )
    if len(positions) == 2 and not ahead and abs(apart) <= SPACINGS[1]:
        # Side by side they are a pair of ears, which the localiser takes as they are.
        ears, channels = Ears(abs(apart)), channels if apart > 0 else channels[::-1]
    return Layout(ears, channels, max(count, max(channels) + 1))


def check_positions(positions: Sequence[tuple[float, float]]) -> None:
    if not ARRAY_SIZES[0] <= len(positions) <= ARRAY_SIZES[1]:
        raise UserError(
            "an array has {} to {} microphones, not {}".format(*ARRAY_SIZES, len(positions))
        )
    if not all(abs(x) <= _FARTHEST_FROM_THE_ROBOT for place in positions for x in place):
        raise UserError(
            f"microphones must be within {_FARTHEST_FROM_THE_ROBOT:g} m of the robot's centre: "
            "give their positions in metres"
        )
    gaps = {
        (i + 1, j + 1): math.dist(a, b) for (i, a), (j, b) in combinations(enumerate(positions), 2)
    }
    if gaps[nearest := min(gaps, key=gaps.__getitem__)] < _CLOSEST:
        raise UserError("microphones {} and {} are in one place".format(*nearest))
    if not ARRAY_WIDTHS[0] <= (width := round(max(gaps.values()), 6)) <= ARRAY_WIDTHS[1]:
        raise UserError("an array is {} to {} m wide, not {:.3g}".format(*ARRAY_WIDTHS, width))


@lru_cache(maxsize=64)
def pairs_of(ears: Ears) -> tuple[Pair, ...]:
    """The pair that best suits the localiser, then the best across it, unless all are in line.

    The first faces forward rather than back. A head, or two bare microphones, is its own pair.
    """
    if not ears.positions:
        return (Pair([0, 1], ears, 0.0),)
    places, pairs = [complex(*place) for place in ears.positions], []
    for left, right in permutations(range(len(places)), 2):
        spacing, yaw = cmath.polar((places[left] - places[right]) * -1j)
        if -90 < round(math.degrees(yaw)) <= 90:
            pairs.append(Pair([left, right], Ears(spacing), yaw))

    def merit(pair: Pair) -> float:
        ratio = (pair.ears.spacing or 0) / _BEST_SPACING
        return round(min(ratio, 1 / ratio), 3)

    first = max(pairs, key=lambda pair: (merit(pair), -abs(pair.yaw)))
    depths = [(place * cmath.rect(1, -first.yaw)).real for place in places]
    if max(depths) - min(depths) < _OFF_THE_LINE:
        return (first,)
    return first, max(pairs, key=lambda pair: merit(pair) * abs(math.sin(pair.yaw - first.yaw)))


def _places(text: str) -> list[complex]:
    places = []
    for part in filter(str.strip, re.split(r"[;\n]", text.replace("\N{MINUS SIGN}", "-"))):
        try:
            x, y = map(float, part.strip(" \t\r()[]").split(","))
        except ValueError:
            raise UserError(
                f"{reprlib.repr(part.strip())} is neither a microphone's X,Y in metres, as in "
                f'"0.03,0; -0.03,0.03; -0.03,-0.03", nor one of {", ".join(KNOWN_ARRAYS)}'
            ) from None
        places.append(complex(x, y))
    return places
