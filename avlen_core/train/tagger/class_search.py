"""Finding, among random sounds, clips that YAMNet takes for each class of the table."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch

from avlen_core.agent.perception.tagger_head import TaggerHead
from avlen_core.agent.perception.yamnet import Yamnet
from avlen_core.sound_names import CLASSES_OF_SOUND
from avlen_core.train.tagger.random_sounds import RandomSounds
from avlen_core.types import SAMPLE_RATE, Array

_TRIES_FOR_A_CLIP_OF_EACH, _FEWEST_CLIPS = 500, 8
_NEW_SHARE = 0.4


def search_clips(
    yamnet: Yamnet, material: Sequence[Array], tries: int, seed: int = 0
) -> dict[str, list[Array]]:
    """The clips that score highest as each sound, by hill climbing from many random starts.

    A varied clip may replace only the clip that it came from, which keeps a sound's clips unlike
    each other.
    """
    rng = np.random.default_rng(seed)
    sounds, names = RandomSounds(material, rng), list(CLASSES_OF_SOUND)
    head = TaggerHead(yamnet)
    slots = max(tries // _TRIES_FOR_A_CLIP_OF_EACH, _FEWEST_CLIPS)
    scores = np.zeros((len(names), slots))
    clips: dict[tuple[int, int], Array] = {}
    for attempt in range(tries):
        if attempt < _NEW_SHARE * tries:
            clip = sounds.new()
            found = _scores(yamnet, head, clip)
            sound = int((found / (scores.min(axis=1) + 0.002)).argmax())
            slot = int(scores[sound].argmin())
        else:
            # The sounds that are still poorly imitated get most of the tries.
            wanting = (1.01 - scores) * (scores > 0)
            pick = rng.choice(scores.size, p=wanting.ravel() / wanting.sum())
            sound, slot = divmod(int(pick), slots)
            clip = sounds.varied(clips[sound, slot])
            found = _scores(yamnet, head, clip)
        if found[sound] > scores[sound, slot]:
            scores[sound, slot], clips[sound, slot] = found[sound], clip
    found_clips: dict[str, list[Array]] = {}
    for (sound, _), clip in sorted(clips.items()):
        found_clips.setdefault(names[sound], []).append(clip)
    return found_clips


def _scores(yamnet: Yamnet, head: TaggerHead, clip: Array) -> Array:
    """(sounds,) shares, over the louder second of each half of the clip."""
    halves = clip.reshape(2, -1, SAMPLE_RATE)
    seconds = (half[half.std(axis=1).argmax()] for half in halves)
    features = np.mean([yamnet.features(yamnet.patch(second)) for second in seconds], axis=0)
    return head.odds(torch.from_numpy(features))[:-1].softmax(0).numpy()
