"""Training the sound classifier, on clips augmented to be like real recordings."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import fft
from torch import Tensor
from torch.nn import functional

from avlen_core.agent.default.model import DefaultModel
from avlen_core.audio.features import binaural_features
from avlen_core.categories import CATEGORIES
from avlen_core.sim.audio.synthesis import normalised, times
from avlen_core.sim.sounds import SoundBank
from avlen_core.train.data import TrainingData
from avlen_core.train.engine.replay_buffer import ReplayBuffer
from avlen_core.train.engine.supervised import train_supervised
from avlen_core.train.engine.trainer import Job, Trainer
from avlen_core.types import SAMPLE_RATE, Array

_BATCH = 64
_NEW_PER_BATCH = 20
_LEAD_IN = SAMPLE_RATE // 4
_SAMPLES = np.arange(_LEAD_IN + SAMPLE_RATE)
_FREQUENCIES = fft.rfftfreq(len(_SAMPLES), 1 / SAMPLE_RATE)
_OCTAVES = np.log2(_FREQUENCIES + 30)
_STOCK = 500
_CLOSE_BY = 0.25
"""Of the sounds in the same room, the share with no reverberation."""
_FAINT_DB = (-10, 10)
"""Over the noise. The localiser hears sounds this faint, so they are classified too."""


def train_classifier(job: Job, model: DefaultModel, data: TrainingData) -> None:
    classifier = model.recogniser

    def losses(batch: dict[str, Tensor]) -> dict[str, Tensor]:
        logits, category = classifier(batch["level"]), batch["category"]
        return {
            # Smoothing keeps it unsure of unfamiliar sounds, so that πg weighs several objects.
            "loss": functional.cross_entropy(logits, category, label_smoothing=0.1),
            "right": (logits.argmax(1) == category).float().mean(),
        }

    train_supervised(job, classifier, partial(_batches, data.sounds), losses, 4e-3, cost=_BATCH)


def _batches(sounds: SoundBank, trainer: Trainer) -> Iterator[dict[str, Tensor]]:
    replay, rng = ReplayBuffer(40_000), trainer.rng
    augmenter = _Augmenter(sounds, rng)
    while True:
        for category in rng.integers(len(CATEGORIES), size=_NEW_PER_BATCH):
            level = binaural_features(np.stack([augmenter.take(CATEGORIES[category])] * 2)).level
            replay.add(level=level.astype("f2"), category=category)
        yield replay.sample(_BATCH, rng)


class _Augmenter:
    def __init__(self, sounds: SoundBank, rng: np.random.Generator) -> None:
        self._sounds, self._rng = sounds, rng
        self._rooms = [self._room() for _ in range(_STOCK)]
        self._colours = [self._colour(rng.uniform(1, 7)) for _ in range(4 * _STOCK)]
        self._noises = [self._noise() for _ in range(_STOCK)]

    def take(self, category: str) -> Array:
        """(16000,) at another speed and colour, with uneven loudness, in a room, over noise."""
        rng, sound = self._rng, self._piece(category, 0.2)
        chances = 0.25, 0.6, 0.25, 0.3, 0.3, 0.3, 0.5
        doubled, uneven, cut, clipped, next_door, busy, faint = rng.random(len(chances)) < chances
        if doubled:
            sound += self._piece(category, 0.3) * 10 ** rng.uniform(-1, 0)
        if uneven:
            knots = rng.normal(0, rng.uniform(0, 0.7), rng.integers(2, 25))
            sound *= np.exp(np.interp(_SAMPLES, np.linspace(0, len(sound), len(knots)), knots))
        if cut:
            beyond = rng.choice([-1, 1]) * (_SAMPLES - rng.uniform(0.4, 0.8) * len(sound))
            sound *= np.exp(-beyond.clip(0) / rng.uniform(200, 2500))
        if clipped:
            sound = np.tanh(normalised(sound) * rng.uniform(0.2, 1.5))
        spectrum = fft.rfft(sound) * self._any(self._colours)
        for _ in range(2 if next_door else int(rng.random() > _CLOSE_BY)):
            spectrum *= self._any(self._rooms)
        behind = self._piece(rng.choice(CATEGORIES), 0.4) if busy else self._any(self._noises)
        quieter_db = rng.uniform(*(15, 50) if busy else _FAINT_DB if faint else (10, 50))
        mixed = normalised(fft.irfft(spectrum)) + normalised(behind) * 10 ** (-quieter_db / 20)
        return mixed[_LEAD_IN:]

    def _piece(self, category: str, speed_spread: float) -> Array:
        """A stretch of a clip, if possible not one of its silences."""
        clip, speed = self._sounds.draw(category, self._rng), self._rng.lognormal(0, speed_spread)
        span = np.arange(int(len(_SAMPLES) * speed) + 2)
        for start in self._rng.integers(len(clip), size=5):
            piece = clip.take(start + span, mode="wrap")
            if piece[len(span) // 5 :].std() > 0.15:
                break
        return np.interp(_SAMPLES * speed, span, piece).astype("f4")

    def _any(self, stock: list[Array]) -> Array:
        return stock[self._rng.integers(len(stock))]

    def _room(self) -> Array:
        """The spectrum of a direct sound and a tail, with an RT60 of 0.15 to 0.9 s."""
        rng, t = self._rng, times(0.5)
        response = rng.standard_normal(len(t), "f4") * 10 ** (-3 * t / rng.uniform(0.15, 0.9))
        response /= np.linalg.norm(response)
        response[0] += 10 ** rng.uniform(-0.6, 0.7)
        return fft.rfft(response, len(_SAMPLES))

    def _colour(self, spread_db: float) -> Array:
        """Gains for each frequency: bumps, on a slope."""
        places = np.linspace(-1, 1, self._rng.integers(3, 14))
        knots = spread_db * (self._rng.normal(size=len(places)) + places * self._rng.normal())
        return (10 ** (np.interp(_OCTAVES, 9 + 4 * places, knots) / 20)).astype("f4")

    def _noise(self) -> Array:
        """A room's noise of any colour, and the microphone's hiss."""
        rng = self._rng
        gains = self._colour(rng.uniform(0, 6)) * (_FREQUENCIES + 50) ** -rng.uniform(0, 1.2)
        room, hiss = rng.standard_normal((2, len(_SAMPLES)))
        room = fft.irfft(fft.rfft(room) * gains)
        return (normalised(room) + hiss * 10 ** rng.uniform(-2, 0)).astype("f4")
