"""Random sounds of no particular class, made from noise, tones, impacts and pieces of clips."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from scipy import fft, signal

from avlen_core.sim.audio.synthesis import CLIP_SECONDS, Synth, normalised, swell, times
from avlen_core.types import SAMPLE_RATE, Array

_LENGTH = len(times(CLIP_SECONDS))


def coloured_spectrum(clip: Array, gains_db: Array) -> Array:
    """The clip's `rfft`, under gains spread evenly over the octaves from 64 Hz to 8 kHz."""
    octaves = np.log2(fft.rfftfreq(len(clip), 1 / SAMPLE_RATE) + 30)
    gain = 10 ** (np.interp(octaves, np.linspace(6, 13, len(gains_db)), gains_db) / 20)
    return fft.rfft(clip.astype("f4")) * gain.astype("f4")


class RandomSounds:
    """Makes mono clips of `CLIP_SECONDS`, with an RMS of 1. `clips` are its raw material."""

    def __init__(self, clips: Sequence[Array], rng: np.random.Generator) -> None:
        self._clips, self._rng, self._synth = clips, rng, Synth(rng)

    def new(self) -> Array:
        kinds = self._clip, self._events, self._events, self._texture
        return self._finished(kinds[self._rng.integers(len(kinds))]())

    def varied(self, clip: Array) -> Array:
        """`clip` with one change: of its speed, colour, envelope or room, or with another sound."""
        s, kind = self._synth, self._rng.integers(6)
        if kind == 0:
            clip = self._played(clip, self._rng.lognormal(0, 0.25), _LENGTH)
        elif kind == 1:
            clip = self._coloured(clip, 7)
        elif kind == 2:
            clip = clip * s.wander(s.draw(1, 40), s.draw(0.3, 1))
        elif kind == 3:
            clip = self._in_a_small_room(clip)
        elif kind == 4:
            clip = s.mix(clip, (self.new(), (0.03, 0.7)))
        else:
            envelope = signal.oaconvolve(np.abs(clip), swell(int(s.draw(80, 800))), "same")
            clip = s.mix(clip, (self.new() * envelope, (0.1, 1)))
        return normalised(clip).astype("f4")

    def _clip(self) -> Array:
        return self._piece(_LENGTH, 0.5)

    def _events(self) -> Array:
        s, kinds = self._synth, (self._impact, self._impact, self._grain, self._call)
        event = kinds[self._rng.integers(len(kinds))]()
        spacing = max(s.draw(0.06, 1), len(event()) / SAMPLE_RATE / 4)
        group = int(self._rng.choice([0, 0, 2, 3, 4, 6]))
        return s.repeated(event, (spacing, spacing), s.draw(0.02, 0.8), group)

    def _texture(self) -> Array:
        s = self._synth
        layers = [
            lambda: s.noise(s.draw(80, 6000), s.draw(0.4, 3)),
            lambda: s.hum((40, 1200), int(s.draw(1, 20)), s.draw(0.3, 2), s.draw(0.001, 0.1)),
            lambda: s.crackle((10, 1500), (300, 7000)),
            lambda: s.repeated(s.glide((200, 3000), (0.01, 0.05), (1.05, 1.8)), (0.02, 0.1), 1.5),
            self._clip,
        ]
        first, second = (layers[k]() for k in self._rng.integers(len(layers), size=2))
        return s.mix(first, (second, (0.1, 1))) * s.wander(s.draw(0.7, 20), s.draw(0.05, 1))

    def _impact(self) -> Callable[[], Array]:
        """A struck body with dense modes. A softer contact excites fewer of the high ones."""
        s = self._synth
        lasts, lowest = s.draw(0.006, 0.12), s.draw(60, 2500)
        t = times(min(6 * lasts, 0.6))
        ratios = 1 + self._rng.exponential(s.draw(1, 6), int(s.draw(4, 40)))
        pitches = np.minimum(lowest * ratios, 7500)[:, None]
        modes = np.sin(2 * np.pi * pitches * t) * np.exp(-t * np.sqrt(ratios)[:, None] / lasts)
        gains = self._rng.lognormal(0, 0.8, len(ratios)) / ratios ** s.draw(0.2, 2)
        noisy, centre, width = s.draw(0.05, 2), lowest * s.draw(1, 5), s.draw(0.7, 2.5)
        fall = np.exp(-t / (lasts * s.draw(0.2, 1)))

        def strike() -> Array:
            ring = normalised(gains * self._rng.lognormal(0, 0.25, len(gains)) @ modes)
            noise = s.shaped(self._rng.standard_normal(len(t), "f4"), [centre], width)
            return ring + noisy * normalised(noise * fall)

        return strike

    def _grain(self) -> Callable[[], Array]:
        """A short piece of a clip, under a new envelope."""
        s, length = self._synth, int(self._synth.draw(0.04, 1) * SAMPLE_RATE)
        piece = self._piece(2 * length, 0.8)
        envelope = swell(length, s.draw(0.01, 0.6)) ** s.draw(1, 5)
        return lambda: piece[self._rng.integers(length) :][:length] * envelope

    def _call(self) -> Callable[[], Array]:
        s = self._synth
        if self._rng.random() < 0.3:
            return s.glide((300, 5000), (0.02, 0.4), (0.5, 2))
        return s.voice((30, 900), (0.08, 1), (200, 1600), (0.01, 4), s.draw(0.03, 0.6), 1.3)

    def _piece(self, length: int, speed_spread: float) -> Array:
        clip = self._clips[int(self._rng.integers(len(self._clips)))]
        return self._played(clip, self._rng.lognormal(0, speed_spread), length)

    def _played(self, clip: Array, speed: float, length: int) -> Array:
        """From a sample drawn by its energy, so as not to land in a silence."""
        energy = np.cumsum(np.square(clip), dtype="f8")
        start = np.searchsorted(energy, self._rng.random() * energy[-1]) - length // 4 * speed
        span = np.arange(int(length * speed) + 2)
        return np.interp(np.arange(length) * speed, span, clip.take(int(start) + span, mode="wrap"))

    def _coloured(self, clip: Array, decibels: float) -> Array:
        return fft.irfft(coloured_spectrum(clip, self._rng.normal(0, decibels, 8)))

    def _in_a_small_room(self, clip: Array) -> Array:
        """Even a close recording has some reverberation, and YAMNet expects it."""
        s, t = self._synth, times(0.3)
        tail = s.noise(s.draw(200, 2000), 3, 0.3) * 10 ** (-3 * t / s.draw(0.08, 0.5))
        wet = signal.oaconvolve(clip.astype("f4"), tail.astype("f4"))[:_LENGTH]
        return s.mix(clip, (wet, (0.1, 1)))

    def _finished(self, clip: Array) -> Array:
        clip = self._coloured(clip, 4)
        if self._rng.random() < 0.5:
            clip = self._in_a_small_room(clip)
        return normalised(clip).astype("f4")
