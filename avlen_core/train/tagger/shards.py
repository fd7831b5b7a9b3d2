"""The enhancer's training set, made in independent shards so that several cores can share it."""

from __future__ import annotations

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain
from multiprocessing import get_context

import numpy as np
import torch
from tqdm import tqdm

from avlen_core.agent.perception.yamnet import Yamnet
from avlen_core.pretrained import TAGGER
from avlen_core.sim.seeds import Stream
from avlen_core.sound_names import OTHER
from avlen_core.train.tagger.class_search import search_clips
from avlen_core.train.tagger.examples import (
    Clips,
    Examples,
    Pool,
    Renderer,
    repeated_clips,
    synthesised_clips,
)
from avlen_core.types import Array

TRAINING_VARIANTS = 60
"""Of each synthesised sound. The calibration takes those after them."""
_SHARDS = 6
_HOUSES, _TRIES, _EXAMPLES = 60, 8000, 25_000
"""Of each shard."""
_VARIANTS = 4
"""Of each synthesised sound, in one shard."""


def training_examples(
    recorded: Clips, unlabelled: list[Array], scale: float, workers: int
) -> Examples:
    """Each shard has houses and stand-ins of its own. The result does not depend on `workers`."""
    count = int(np.ceil(_SHARDS * scale))
    make = partial(_shard, recorded, unlabelled, _SHARDS * scale / count)
    # LiteRT's and PyTorch's threads do not survive a fork.
    with ProcessPoolExecutor(workers, get_context("spawn"), torch.set_num_threads, (1,)) as pool:
        shards = list(tqdm(pool.map(make, range(count)), "examples", count))
    return Examples(*map(np.concatenate, zip(*shards, strict=True)))


def _shard(recorded: Clips, unlabelled: list[Array], size: float, index: int) -> Examples:
    houses, tries, count = (max(round(x * size), 1) for x in (_HOUSES, _TRIES, _EXAMPLES))
    yamnet, first = Yamnet(TAGGER.path()), _VARIANTS * (index % (TRAINING_VARIANTS // _VARIANTS))
    synthesised = synthesised_clips(range(first, first + _VARIANTS))
    others = repeated_clips(unlabelled, np.random.default_rng(index))
    material = [*chain(*recorded.values(), *synthesised.values()), *others[::3]]
    pools = [
        Pool(recorded, 0.25, True),
        Pool({OTHER: others} if others else {}, 0.25, True),
        Pool(synthesised, 0.1, False),
        Pool(search_clips(yamnet, material, tries, index), 0.4, False),
    ]
    return Renderer(yamnet, houses, Stream.TRAIN, seed=2 + index).examples(pools, count)
