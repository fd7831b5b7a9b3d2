"""The `default` preset's stages, in order."""

from __future__ import annotations

from functools import partial

from avlen_core.train.data import TrainingData
from avlen_core.train.default.asker import train_asker
from avlen_core.train.default.follower import train_follower
from avlen_core.train.default.follower_rollouts import train_follower_on_rollouts
from avlen_core.train.default.navigator import train_by_imitation, train_by_ppo
from avlen_core.train.default.sound_classifier import train_classifier
from avlen_core.train.default.sound_localiser import train_localiser
from avlen_core.train.engine.asker import Penalties
from avlen_core.train.stages import Stage, speaker_stages


def stages(data: TrainingData, penalties: Penalties) -> dict[str, Stage]:
    senses = ("segmenter", "listener", "recogniser")
    agent = (*senses, "navigator", "speaker", "follower")
    on = partial(partial, data=data)
    return speaker_stages(data) | {
        "listener": Stage("listener", (), on(train_localiser)),
        "recogniser": Stage("recogniser", (), on(train_classifier)),
        "follower": Stage(
            "follower",
            ("segmenter",),
            partial(train_follower, pairs=data.pairs, dialogue=data.dialogue),
        ),
        "imitation": Stage("navigator", senses, on(train_by_imitation)),
        "ppo": Stage("navigator", senses, on(train_by_ppo)),
        "follower-rollouts": Stage("follower", agent, on(train_follower_on_rollouts)),
        "asker": Stage("asker", agent, on(train_asker, penalties=penalties)),
    }
