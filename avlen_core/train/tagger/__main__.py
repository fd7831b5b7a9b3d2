"""Make the tagger's weights."""

from __future__ import annotations

import argparse
import math
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save

from avlen_core.agent.perception.tagger import TaggerNetworks
from avlen_core.agent.perception.yamnet import Yamnet
from avlen_core.audio.clip_folders import audio_files, clip_files
from avlen_core.audio.resampling import read_audio
from avlen_core.errors import UserError, unknown_name
from avlen_core.files import check_writable
from avlen_core.pretrained import TAGGER
from avlen_core.sim.audio.synthesis import normalised
from avlen_core.sim.seeds import Stream
from avlen_core.sound_names import CLASSES_OF_SOUND, sound_key
from avlen_core.train.tagger.calibration import calibrate, fit_background, heard_features
from avlen_core.train.tagger.distillation import DifferentiableYamnet, train_enhancer
from avlen_core.train.tagger.examples import Clips, Pool, Renderer, synthesised_clips
from avlen_core.train.tagger.shards import TRAINING_VARIANTS, training_examples
from avlen_core.types import Array

_MOST_SECONDS = 24 * 3600
_STEPS = 40_000


def read_clips(folder: Path) -> tuple[Clips, Clips]:
    """Each sound's clips in the order of their names: four fifths to train on, and the rest."""
    clips: dict[str, list[Array]] = {}
    for file in clip_files(folder, _MOST_SECONDS):
        if (name := sound_key(file.parent.name)) not in CLASSES_OF_SOUND:
            raise unknown_name("sound", name, CLASSES_OF_SOUND)
        clips.setdefault(name, []).append(normalised(read_audio(file).mean(axis=0)))
    return (
        {name: x[: len(x) * 4 // 5] for name, x in clips.items() if len(x) > 1},
        {name: x[len(x) * 4 // 5 :] for name, x in clips.items()},
    )


def read_unlabelled(folder: Path) -> list[Array]:
    """Every recording under the folder, at any depth, that is not silent."""
    clips = [read_audio(file).mean(axis=0) for file in audio_files(folder, _MOST_SECONDS)]
    return [normalised(clip) for clip in clips if clip.any()]


def train_tagger(
    sounds: Path | None,
    out: Path,
    scale: float,
    bfloat16: bool = False,
    unlabelled: Path | None = None,
    workers: int = 1,
) -> None:
    """`scale` multiplies the numbers of houses, clips, examples and steps."""
    check_writable(out)
    trained, held_out = read_clips(sounds) if sounds else ({}, {})
    others = read_unlabelled(unlabelled) if unlabelled else []
    yamnet = Yamnet(file := TAGGER.path())
    examples = training_examples(trained, others, scale, workers)
    steps = math.ceil(_STEPS * scale)
    enhancer = train_enhancer(yamnet, DifferentiableYamnet(file), examples, steps, bfloat16)
    networks = TaggerNetworks(yamnet, enhancer)
    fit_head(yamnet, networks, held_out, examples.dry, scale)
    weights = {name: x.half().contiguous() for name, x in networks.state_dict().items()}
    out.write_bytes(save(weights, {"format": "1"}))


def fit_head(
    yamnet: Yamnet, networks: TaggerNetworks, held_out: Clips, dry: Array, scale: float
) -> None:
    """On new houses and clips. `dry` are the features of the training examples at their source."""
    houses, variants, count = (math.ceil(x * min(scale, 1)) for x in (30, 10, 3000))
    synthesised = synthesised_clips(range(TRAINING_VARIANTS, TRAINING_VARIANTS + variants))
    pools = Pool(held_out, 0.7, True), Pool(synthesised, 0.3, False)
    fresh = Renderer(yamnet, houses, Stream.TRAIN, seed=1).examples(pools, count)
    features = heard_features(yamnet, networks, fresh)
    calibrate(networks, fresh, features)
    fit_background(networks, np.concatenate([features[:, 1], dry[:: max(len(dry) // count, 1)]]))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m avlen_core.train.tagger", description=__doc__)
    add = parser.add_argument
    add("--sounds", type=Path, metavar="DIR", help="a folder of clips per sound")
    add("--unlabelled", type=Path, metavar="DIR", help="recordings of any kind, at any depth")
    add("--out", type=Path, default="tagger.safetensors", metavar="FILE")
    add("--scale", type=float, default=1.0, help="multiplies each budget")
    add("--workers", type=int, default=1, help="processes that make examples")
    add("--bfloat16", action="store_true", help="faster on hardware that has it")
    arguments = parser.parse_args()
    if not (0 < arguments.scale < math.inf and arguments.workers > 0):
        parser.error("--scale and --workers must be positive")
    torch.set_num_threads(1)
    try:
        train_tagger(**vars(arguments))
    except (UserError, OSError) as error:
        parser.exit(2, f"{error}\n")


if __name__ == "__main__":
    main()
