"""Seconds of sound as they leave their source, and as they reach a robot in a training house."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import fft

from avlen_core.agent.perception.yamnet import BANDS, FEATURES, FRAMES, Yamnet
from avlen_core.sim.audio.sound_recipes import RECIPES
from avlen_core.sim.audio.synthesis import CLIP_SECONDS, Synth, normalised, times
from avlen_core.sim.conditions import Conditions
from avlen_core.sim.episodes import benchmark_episode
from avlen_core.sim.hrtf import microphones, model_head
from avlen_core.sim.noise import noise_loop, random_noise
from avlen_core.sim.seeds import Stream
from avlen_core.sim.sounds import synthesise
from avlen_core.train.tagger.random_sounds import coloured_spectrum
from avlen_core.types import SAMPLE_RATE, Array

Clips = Mapping[str, Sequence[Array]]
"""Mono clips, by the name of their sound."""

_LEAD_IN = SAMPLE_RATE // 2
_SAMPLES = np.arange(_LEAD_IN + SAMPLE_RATE)
_PLACES_IN_A_HOUSE = 6
_NOISES = 100
_RUNS = 3


class Examples(NamedTuple):
    heard: Array
    """(N, FRAMES, BANDS) patches at the robot."""
    source: Array
    """The same, at the source."""
    dry: Array
    """(N, FEATURES) that YAMNet gives at the source."""
    sound: Array
    """(N,) names. It is empty for noise alone."""
    natural: Array
    """(N,) whether it is still what its name says: alone, and at about its own speed."""
    recorded: Array
    """(N,) whether it is of a recording."""


class Pool(NamedTuple):
    """Clips that a share of the examples is made from."""

    clips: Clips
    share: float
    recorded: bool


def repeated_clips(clips: Sequence[Array], rng: np.random.Generator) -> list[Array]:
    """A recording of one short event becomes several of a run of it, at different paces."""
    synth = Synth(rng)

    def run_of(clip: Array) -> Array:
        least = max(len(clip) / SAMPLE_RATE / 3, 0.12)
        group = int(rng.choice([0, 2, 3, 4, 6]))
        return synth.repeated(lambda: clip, (least, 1.0), synth.draw(0.05, 0.6), group)

    return [run_of(x) if len(x) < SAMPLE_RATE else x for x in clips for _ in range(_RUNS)]


def synthesised_clips(variants: range) -> dict[str, list[Array]]:
    """The simulator's sounds, and two that it lacks."""
    clips = {sound: [synthesise(sound, k) for k in variants] for sound in RECIPES}
    for sound, recipe in (("smoke_alarm", smoke_alarm), ("phone", phone)):
        clips[sound] = [recipe(Synth(np.random.default_rng(k))) for k in variants]
    return clips


def smoke_alarm(s: Synth) -> Array:
    """A piezo's long beeps near 3 kHz, in threes or without a break."""
    lasts = s.draw(0.2, 0.6)
    beep = s.tone(np.full(len(times(lasts)), s.draw(2800, 3600)), 2, s.draw(2, 6))
    period = lasts * s.draw(1.3, 2)
    return s.repeated(lambda: beep, (period, period), 0.005, int(s.rng.choice([0, 3]))).astype("f4")


def phone(s: Synth) -> Array:
    """A trill between two tones, or between two bells."""
    t, pitch, rate = times(CLIP_SECONDS), s.draw(700, 1800), s.draw(10, 25)
    if s.rng.random() < 0.5:
        ring = s.tone(np.where(t * rate % 1 < 0.5, pitch, pitch * s.draw(1.15, 1.35)), 5)
    else:
        bells = [s.struck((pitch, 1.4 * pitch), (0.1, 0.4), 6, 0.3) for _ in range(2)]
        ring = np.sum([s.repeated(bell, (1 / rate, 1 / rate), 0.03) for bell in bells], axis=0)
    return normalised(ring * (t % s.draw(1.4, 2.5) < s.draw(0.8, 1.3))).astype("f4")


class Renderer:
    def __init__(self, yamnet: Yamnet, houses: int, stream: Stream, seed: int = 0) -> None:
        self._yamnet = yamnet
        self._rng = rng = np.random.default_rng([seed, stream])
        self._paths = [path for k in range(houses) for path in self._house(seed, k, stream)]
        kinds = [None, *(random_noise(rng) for _ in range(_NOISES))]
        self._noises = [noise_loop(model_head(), kind)[0] for kind in kinds]

    def examples(self, pools: Sequence[Pool], count: int) -> Examples:
        """A pool with no clips is passed over."""
        rng, rows = self._rng, []
        shares = np.array([pool.share * bool(pool.clips) for pool in pools])
        heard, sources = np.empty((2, count, FRAMES, BANDS), "f2")
        dry = np.empty((count, FEATURES), "f2")
        for k in range(count):
            clips, _, real = pools[rng.choice(len(shares), p=shares / shares.sum())]
            # Played much faster or slower, a few recorded classes stand in for many.
            changed, mixed, nothing = rng.random(3) < (0.6 if real else 0.15, 0.1, 0.03)
            sound = str(rng.choice(list(clips)))
            piece = self._piece(clips[sound], 0.55 if changed else 0.08)
            if mixed:
                other = clips[str(rng.choice(list(clips)))]
                piece += self._piece(other, 0.4) * 10 ** rng.uniform(-1, 0)
            source, arrived = self._crossed(piece * (not nothing), 6 if changed else 2)
            heard[k] = self._yamnet.patch(arrived)
            sources[k] = patch = self._yamnet.patch(source)
            dry[k] = self._yamnet.features(patch)
            rows.append(("" if nothing else sound, nothing or not (changed or mixed), real))
        return Examples(heard, sources, dry, *map(np.array, zip(*rows, strict=True)))

    def _house(self, seed: int, index: int, stream: Stream) -> list[Array]:
        """Spectra of the responses at an ear, along an episode's way, without their delay."""
        episode, rng = benchmark_episode("heard", seed, index, stream=stream), self._rng
        states, _ = episode.paths.follow(episode.start, 100)
        ears = microphones(0.12) if rng.random() < 0.3 else Conditions().hrtf
        scene, [source] = episode.scene, episode.sources
        spectra = []
        for k in rng.random(_PLACES_IN_A_HOUSE) ** 1.5 * len(states):
            pose = scene.graph.pose(states[int(k)])
            both = scene.acoustics.impulse_response(source.position, pose, 1.25, ears)
            response = both[both.std(axis=1).argmax()] * 10 ** (source.level_db / 20)
            first = np.argmax(np.abs(response) > 0.2 * np.abs(response).max())
            spectra.append(fft.rfft(response[max(first - 32, 0) :].astype("f4"), len(_SAMPLES)))
        return spectra

    def _piece(self, clips: Sequence[Array], speed_spread: float) -> Array:
        """A stretch of a clip, if possible not one of its silences."""
        rng = self._rng
        clip, speed = clips[int(rng.integers(len(clips)))], rng.lognormal(0, speed_spread)
        span = np.arange(int(len(_SAMPLES) * speed) + 2)
        for start in rng.integers(len(clip), size=6):
            piece = clip.take(start + span, mode="wrap")
            if piece[len(span) // 3 :].std() > 0.3:
                break
        return np.interp(_SAMPLES * speed, span, piece).astype("f4")

    def _crossed(self, piece: Array, colour_db: float) -> tuple[Array, Array]:
        """The last second at the source, and at the robot. Some stay dry, as users' files do."""
        rng = self._rng
        spectrum = coloured_spectrum(piece, rng.normal(0, colour_db, 6))
        source = fft.irfft(spectrum)[_LEAD_IN:]
        if piece.any() and rng.random() < 0.1:
            return source, source
        wet = fft.irfft(spectrum * self._paths[rng.integers(len(self._paths))])[_LEAD_IN:]
        if piece.any() and rng.random() < 0.3:
            # Real rooms are often less reverberant than the generated ones.
            wet = wet.std() * normalised(normalised(source) + normalised(wet) * rng.uniform(0.1, 1))
        usual = rng.random() < 0.5
        noise = self._noises[0 if usual else rng.integers(len(self._noises))]
        start = rng.integers(len(noise) - SAMPLE_RATE)
        level = 10 ** ((-75 if usual else rng.uniform(-80, -55)) / 20)
        # A sound far under the noise would teach nothing.
        level = min(level, 1.4 * wet.std()) or level
        return source, wet + level * noise[start : start + SAMPLE_RATE]
