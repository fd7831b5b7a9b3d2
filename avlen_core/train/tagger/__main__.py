"""Make the tagger's weights."""

from __future__ import annotations

import argparse
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save

from avlen_core.agent.perception.tagger import TaggerNetworks
from avlen_core.agent.perception.yamnet import Yamnet
from avlen_core.audio.clip_folders import clip_files
from avlen_core.audio.resampling import read_audio
from avlen_core.errors import UserError, unknown_name
from avlen_core.files import check_writable
from avlen_core.pretrained import TAGGER
from avlen_core.sim.audio.synthesis import normalised
from avlen_core.sim.seeds import Stream
from avlen_core.sound_names import CLASSES_OF_SOUND, sound_key
from avlen_core.train.tagger.calibration import calibrate, fit_background, heard_features
from avlen_core.train.tagger.class_search import search_clips
from avlen_core.train.tagger.distillation import DifferentiableYamnet, train_enhancer
from avlen_core.train.tagger.examples import Clips, Renderer, synthesised_clips
from avlen_core.types import Array

_MOST_SECONDS = 24 * 3600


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


def train_tagger(sounds: Path | None, out: Path, scale: float, bfloat16: bool = False) -> None:
    """`scale` multiplies the numbers of houses, clips, examples and steps."""

    def scaled(count: int) -> int:
        return max(round(count * scale), 1)

    check_writable(out)
    trained, held_out = read_clips(sounds) if sounds else ({}, {})
    yamnet = Yamnet(file := TAGGER.path())
    networks = TaggerNetworks(yamnet)
    synthesised = synthesised_clips(range(min(scaled(30), 60)))
    material = chain(*trained.values(), *(clips[:5] for clips in synthesised.values()))
    found = search_clips(yamnet, list(material), scaled(24_000))
    examples = Renderer(yamnet, scaled(100), Stream.TRAIN).examples(
        trained, synthesised, found, scaled(30_000)
    )
    student = DifferentiableYamnet(file)
    networks.enhancer = train_enhancer(yamnet, student, examples, scaled(9000), bfloat16)
    fresh = Renderer(yamnet, scaled(30), Stream.TRAIN, seed=1).examples(
        held_out, synthesised_clips(range(60, 60 + min(scaled(10), 20))), {}, scaled(3000)
    )
    features = heard_features(yamnet, networks, fresh)
    calibrate(networks, fresh, features)
    fit_background(networks, np.concatenate([features[:, 1], examples.dry[: len(features)]]))
    weights = {name: x.half().contiguous() for name, x in networks.state_dict().items()}
    out.write_bytes(save(weights, {"format": "1"}))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m avlen_core.train.tagger", description=__doc__)
    parser.add_argument("--sounds", type=Path, metavar="DIR", help="a folder of clips per sound")
    parser.add_argument("--out", type=Path, default="tagger.safetensors", metavar="FILE")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies each budget")
    parser.add_argument("--bfloat16", action="store_true", help="faster on hardware that has it")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    try:
        train_tagger(arguments.sounds, arguments.out, arguments.scale, arguments.bfloat16)
    except (UserError, OSError) as error:
        parser.exit(2, f"{error}\n")


if __name__ == "__main__":
    main()
