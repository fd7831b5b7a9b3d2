"""Building blocks for synthesised sounds. Each draws its own character from a generator."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np
from scipy import fft

from avlen_core.types import SAMPLE_RATE, Array

CLIP_SECONDS = 4.0
Range = tuple[float, float]


def times(seconds: float) -> Array:
    return np.arange(int(seconds * SAMPLE_RATE), dtype="f4") / SAMPLE_RATE


def normalised(signal: Array) -> Array:
    return signal / (np.sqrt(np.mean(signal**2)) + 1e-12)


def swell(length: int, attack: float = 0.2) -> Array:
    """An envelope that rises for the share `attack` of its length, then falls to zero."""
    return np.interp(np.linspace(0, 1, length), [0, attack, 1], [0, 1, 0]) ** 1.3


class Synth:
    """Ranges are drawn from on a log scale. Frequencies are in Hz and times in seconds."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng

    def draw(self, low: float, high: float) -> float:
        return float(low * (high / low) ** self.rng.random())

    def shaped(self, signal: Array, peaks: Sequence[float], octaves: float) -> Array:
        """Filter by a resonance, `octaves` wide, at each of `peaks`."""
        size = fft.next_fast_len(len(signal), real=True)
        pitch = np.log2(fft.rfftfreq(size, 1 / SAMPLE_RATE).astype("f4") + 1)
        gain = sum(1 / (1 + ((pitch - np.log2(peak)) / octaves) ** 2) ** 1.5 for peak in peaks)
        return normalised(fft.irfft(fft.rfft(signal, size) * gain, size)[: len(signal)])

    def noise(self, centre: float, octaves: float, seconds: float = CLIP_SECONDS) -> Array:
        return self.shaped(self.rng.standard_normal(len(times(seconds)), "f4"), [centre], octaves)

    def wander(self, rate: float, depth: float, seconds: float = CLIP_SECONDS) -> Array:
        """A factor near 1 that drifts about `rate` times a second."""
        knots = np.exp(depth * self.rng.standard_normal(int(rate * seconds) + 2))
        return np.interp(times(seconds) * rate, np.arange(len(knots)), knots)

    def tone(self, pitch: Array, harmonics: int, slope: float = 1.0) -> Array:
        """A harmonic sound that follows the `pitch` contour."""
        phase = (2 * np.pi * (np.cumsum(pitch) / SAMPLE_RATE % 1)).astype("f4")
        count = max(1, min(harmonics, int(7600 / pitch.max())))
        partials = (self.draw(0.5, 1) * np.sin(k * phase) / k**slope for k in range(1, count + 1))
        return normalised(reduce(np.add, partials))

    def hum(self, pitch: Range, harmonics: int, slope: float = 1.0, drift: float = 0.003) -> Array:
        return self.tone(self.draw(*pitch) * self.wander(2, drift), harmonics, slope)

    def struck(self, pitch: Range, ring: Range, modes: int, click: float) -> Callable[[], Array]:
        """One body with inharmonic modes. Each call strikes it a little differently."""
        lowest, lasts = self.draw(*pitch), self.draw(*ring)
        ratios = np.array([1, *(self.draw(1.3, 7) for _ in range(modes - 1))], "f4")
        t = times(min(6 * lasts, 1.5))
        partials = np.sin(2 * np.pi * np.minimum(lowest * ratios, 7500)[:, None] * t)
        partials *= np.exp(-t * np.sqrt(ratios)[:, None] / lasts)
        contact = click * self.draw(0.4, 2) * np.exp(-t / self.draw(0.001, 0.008))
        return lambda: (
            self.rng.uniform(0.3, 1, modes) / np.sqrt(ratios) @ partials
            + contact * self.rng.standard_normal(len(t))
        )

    def burst(self, centre: Range, lasts: Range, attack: float = 0.1) -> Callable[[], Array]:
        """A puff of filtered noise."""
        peak, seconds, octaves = self.draw(*centre), self.draw(*lasts), self.draw(0.7, 2)

        def puff() -> Array:
            noise = self.noise(peak * self.draw(0.85, 1.15), octaves, seconds * self.draw(0.7, 1.4))
            return noise * swell(len(noise), attack)

        return puff

    def glide(self, pitch: Range, lasts: Range, rise: Range) -> Callable[[], Array]:
        """A short sine whose pitch is multiplied by `rise`: a bubble, or a bird's note."""
        start, seconds, factor = self.draw(*pitch), self.draw(*lasts), self.draw(*rise)

        def note() -> Array:
            share = np.linspace(0, 1, len(times(seconds * self.draw(0.7, 1.4))))
            contour = np.minimum(start * self.draw(0.8, 1.25) * factor**share, 7500)
            return self.tone(contour, 1) * swell(len(share), 0.08)

        return note

    def voice(
        self,
        pitch: Range,
        lasts: Range,
        formant: Range,
        breath: Range,
        attack: float = 0.2,
        vowels: float = 1.1,
    ) -> Callable[[], Array]:
        """One throat. `vowels` is the factor by which its formants vary between calls."""
        base, seconds, first = self.draw(*pitch), self.draw(*lasts), self.draw(*formant)
        formants = np.array([first, first * self.draw(1.7, 2.8), first * self.draw(3.2, 5)])
        air, arch, fall = self.draw(*breath), self.draw(1.02, 1.4), self.draw(0.7, 1.1)
        roughness = self.draw(0.004, 0.05)

        def call() -> Array:
            length = seconds * self.draw(0.7, 1.4)
            share = times(length) / length
            contour = base * self.draw(0.9, 1.1) * np.interp(share, [0, 0.35, 1], [1, arch, fall])
            source = self.tone(contour * self.wander(90, roughness, length), 24, 0.4)
            source = source + air * self.rng.standard_normal(len(share))
            peaks = [f * self.draw(1 / vowels, vowels) for f in formants]
            return self.shaped(source, peaks, 0.3) * swell(len(share), attack)

        return call

    def repeated(
        self, event: Callable[[], Array], period: Range, jitter: float = 0.2, group: int = 0
    ) -> Array:
        """A clip of events, the first near its start, pausing after each `group` of them."""
        clip = np.zeros(len(times(CLIP_SECONDS)), "f4")
        spacing, at, count = self.draw(*period), self.draw(0.01, 0.25), 0
        while at < CLIP_SECONDS:
            start = int(at * SAMPLE_RATE)
            sound = event()[: len(clip) - start]
            clip[start : start + len(sound)] += sound * self.draw(1 / (1 + 3 * jitter), 1)
            count += 1
            at += spacing * self.draw(1 / (1 + jitter), 1 + jitter)
            if group and count % group == 0:
                at += self.draw(0.25, 0.8)
        return normalised(clip)

    def crackle(self, rate: Range, centre: Range) -> Array:
        """Random pops of very uneven size."""
        length = len(times(CLIP_SECONDS))
        pops = self.rng.random(length) < self.draw(*rate) / SAMPLE_RATE
        sizes = pops * self.rng.standard_normal(length) * self.rng.exponential(size=length)
        return self.shaped(sizes, [self.draw(*centre)], self.draw(0.7, 1.8))

    def mix(self, main: Array, *others: tuple[Array, Range]) -> Array:
        """`main`, plus each other signal at a level drawn from its range."""
        return normalised(main) + sum(normalised(x) * self.draw(*level) for x, level in others)
