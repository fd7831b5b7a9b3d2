"""Fitting the tagger's head and its background, on clips and houses that the enhancer never met."""

from __future__ import annotations

import numpy as np
import torch

from avlen_core.agent.perception.tagger import MEMBERSHIP, WHITENED, TaggerNetworks
from avlen_core.agent.perception.taught_sounds import unit
from avlen_core.agent.perception.yamnet import Yamnet
from avlen_core.sound_names import CLASSES_OF_SOUND
from avlen_core.train.tagger.examples import Examples
from avlen_core.types import Array

_SHRINKAGE = 5.0


@torch.no_grad()
def heard_features(yamnet: Yamnet, networks: TaggerNetworks, examples: Examples) -> Array:
    """(N, 2, FEATURES) of each example as it was heard, and after the enhancer."""
    heard = torch.from_numpy(examples.heard).float()
    enhanced = torch.cat([networks.enhancer(batch) for batch in heard.split(16)])
    pairs = zip(heard.numpy(), enhanced.numpy(), strict=True)
    return np.array([[yamnet.features(patch) for patch in pair] for pair in pairs])


def calibrate(networks: TaggerNetworks, examples: Examples, features: Array) -> None:
    """By the likelihood of the category. For noise alone, every category is as right."""
    head, membership = networks.head, torch.from_numpy(MEMBERSHIP)
    odds = head.odds_in_a_room(torch.from_numpy(features[examples.natural]))
    names = examples.sound[examples.natural]
    wanted = torch.from_numpy(names[:, None] == np.array(list(CLASSES_OF_SOUND))).float()
    wanted = wanted @ membership
    others = 1 - wanted @ membership.T
    head.usual = (odds[:, :-1] * others).sum(0) / others.sum(0)
    wanted[torch.from_numpy(names == "")] = 1 / wanted.shape[1]
    # YAMNet is far worse on synthesised sounds, which would make it too modest on real ones.
    if (recorded := torch.from_numpy(examples.recorded[examples.natural])).any():
        odds, wanted = odds[recorded], wanted[recorded]
    torch.nn.init.zeros_(head.trust.weight)
    optimiser = torch.optim.LBFGS(head.parameters(), max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        chances = head.calibrated(odds)
        category = chances @ membership + (1 - chances.sum(1, keepdim=True)) / wanted.shape[1]
        value = -(wanted * (category + 1e-4).log()).sum(1).mean()
        value.backward()
        return value

    optimiser.step(loss)


def fit_background(networks: TaggerNetworks, features: Array) -> None:
    """What `TaughtSounds` needs, from (N, FEATURES) of all kinds of sound."""
    vectors = unit(np.sqrt(features.astype("f4")))
    variances, directions = np.linalg.eigh(np.cov(vectors.T))
    kept = (1 + variances / (_SHRINKAGE * variances.mean())) ** -0.5
    networks.mean = torch.from_numpy(vectors.mean(axis=0))
    whitening = (directions * np.sqrt((1 - kept).clip(0)))[:, -WHITENED:].T
    networks.whitening = torch.from_numpy(whitening.astype("f4")).contiguous()
