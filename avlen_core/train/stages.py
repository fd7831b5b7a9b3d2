"""Each preset's stages, in order."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from avlen_core.agent.model import Model
from avlen_core.agent.paper.model import PaperModel
from avlen_core.errors import UserError
from avlen_core.train.data import BenchmarkData, TrainingData
from avlen_core.train.default.follower import train_follower
from avlen_core.train.default.follower_rollouts import train_follower_on_rollouts
from avlen_core.train.default.navigator import train_by_imitation, train_by_ppo
from avlen_core.train.default.sound_classifier import train_recogniser
from avlen_core.train.default.sound_localiser import train_listener
from avlen_core.train.engine.asker import Penalties, train_asker
from avlen_core.train.language.speaker import train_speaker
from avlen_core.train.paper import asker, descriptor, encoders, follower, navigator
from avlen_core.train.segmenter import train_segmenter


class Stage(NamedTuple):
    trains: str
    needs: tuple[str, ...]
    run: Callable[..., None]
    """Takes a `Job` and the model."""


def _oracle(data: TrainingData) -> dict[str, Stage]:
    return {
        "segmenter": Stage("segmenter", (), train_segmenter),
        "speaker": Stage("speaker", ("segmenter",), partial(train_speaker, pairs=data.pairs)),
    }


def stages(model: Model[Any], data: TrainingData, penalties: Penalties) -> dict[str, Stage]:
    if isinstance(model, PaperModel):
        if data.measured_ears:
            raise UserError("the paper preset has one head, so it takes no measured ears")
        plain = BenchmarkData(**vars(data), distractors=model.senses.distractors)
        return _paper(plain, penalties)
    return _default(data, penalties)


def _default(data: TrainingData, penalties: Penalties) -> dict[str, Stage]:
    senses = ("segmenter", "listener", "recogniser")
    agent = (*senses, "navigator", "speaker", "follower")
    on = partial(partial, data=data)
    return _oracle(data) | {
        "listener": Stage("listener", (), on(train_listener)),
        "recogniser": Stage("recogniser", (), on(train_recogniser)),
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


def _paper(data: TrainingData, penalties: Penalties) -> dict[str, Stage]:
    ears = ("classifier",)
    walker = (*ears, "navigator")
    agent = (*walker, "segmenter", "speaker", "follower")
    on = partial(partial, data=data)
    in_houses = partial(partial, data=data.in_houses())
    ask = on(asker.train_asker, penalties=penalties)
    return _oracle(data) | {
        "category": Stage("classifier", (), on(descriptor.train_classifier)),
        "location": Stage("navigator", (), on(descriptor.train_locator)),
        "encoders": Stage("navigator", (), in_houses(encoders.pretrain_encoders)),
        "imitation": Stage("navigator", ears, on(navigator.by_imitation, remembers=False)),
        "ppo": Stage("navigator", ears, on(navigator.by_ppo, remembers=False)),
        "imitation-memory": Stage("navigator", walker, on(navigator.by_imitation, remembers=True)),
        "ppo-memory": Stage("navigator", walker, on(navigator.by_ppo, remembers=True)),
        "follower": Stage("follower", (*walker, "segmenter"), in_houses(follower.from_the_grammar)),
        "follower-rollouts": Stage("follower", agent, on(follower.from_the_speaker)),
        "asker": Stage("asker", agent, partial(ask, remembers=False)),
        "asker-memory": Stage("asker", agent, partial(ask, remembers=True)),
    }
