"""Each preset's stages, in order."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from avlen_core.agent.model import Model
from avlen_core.agent.paper.model import PaperModel
from avlen_core.errors import UserError
from avlen_core.train.asking import Penalties, train_asker
from avlen_core.train.following import train_follower
from avlen_core.train.hearing import train_listener
from avlen_core.train.material import Material, PlainMaterial
from avlen_core.train.navigating import train_by_imitation, train_by_ppo
from avlen_core.train.paper import asking, describing, following, navigating, warming
from avlen_core.train.recognising import train_recogniser
from avlen_core.train.refining import refine_follower
from avlen_core.train.speaking import train_speaker
from avlen_core.train.vision import train_segmenter


class Stage(NamedTuple):
    trains: str
    needs: tuple[str, ...]
    run: Callable[..., None]
    """Takes a `Job` and the model."""


def _oracle(material: Material) -> dict[str, Stage]:
    return {
        "segmenter": Stage("segmenter", (), train_segmenter),
        "speaker": Stage("speaker", ("segmenter",), partial(train_speaker, pairs=material.pairs)),
    }


def stages(model: Model[Any], material: Material, penalties: Penalties) -> dict[str, Stage]:
    if isinstance(model, PaperModel):
        if material.measured_ears:
            raise UserError("the paper preset has one head, so it takes no measured ears")
        plain = PlainMaterial(**vars(material), distractors=model.senses.distractors)
        return _paper(plain, penalties)
    return _default(material, penalties)


def _default(material: Material, penalties: Penalties) -> dict[str, Stage]:
    senses = ("segmenter", "listener", "recogniser")
    agent = (*senses, "navigator", "speaker", "follower")
    on = partial(partial, material=material)
    return _oracle(material) | {
        "listener": Stage("listener", (), on(train_listener)),
        "recogniser": Stage("recogniser", (), on(train_recogniser)),
        "follower": Stage(
            "follower",
            ("segmenter",),
            partial(train_follower, pairs=material.pairs, dialogue=material.dialogue),
        ),
        "imitation": Stage("navigator", senses, on(train_by_imitation)),
        "ppo": Stage("navigator", senses, on(train_by_ppo)),
        "follower-rollouts": Stage("follower", agent, on(refine_follower)),
        "asker": Stage("asker", agent, on(train_asker, penalties=penalties)),
    }


def _paper(material: Material, penalties: Penalties) -> dict[str, Stage]:
    ears = ("classifier",)
    walker = (*ears, "navigator")
    agent = (*walker, "segmenter", "speaker", "follower")
    on = partial(partial, material=material)
    in_houses = partial(partial, material=material.in_houses())
    ask = on(asking.train_asker, penalties=penalties)
    return _oracle(material) | {
        "category": Stage("classifier", (), on(describing.train_classifier)),
        "location": Stage("navigator", (), on(describing.train_locator)),
        "encoders": Stage("navigator", (), in_houses(warming.warm_encoders)),
        "imitation": Stage("navigator", ears, on(navigating.by_imitation, remembers=False)),
        "ppo": Stage("navigator", ears, on(navigating.by_ppo, remembers=False)),
        "imitation-memory": Stage("navigator", walker, on(navigating.by_imitation, remembers=True)),
        "ppo-memory": Stage("navigator", walker, on(navigating.by_ppo, remembers=True)),
        "follower": Stage(
            "follower", (*walker, "segmenter"), in_houses(following.from_the_grammar)
        ),
        "follower-rollouts": Stage("follower", agent, on(following.from_the_speaker)),
        "asker": Stage("asker", agent, partial(ask, remembers=False)),
        "asker-memory": Stage("asker", agent, partial(ask, remembers=True)),
    }
