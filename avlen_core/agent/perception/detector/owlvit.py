"""OWL-ViT, ready to run: in 8-bit integers on one core, or as it was published on a GPU."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from avlen_core.agent.inference.onnx_cache import cached
from avlen_core.agent.perception.detector import image_graph
from avlen_core.agent.perception.detector.image_graph import DEVIATION, MEAN, SIDE
from avlen_core.agent.perception.detector.proposals import Proposals
from avlen_core.agent.perception.detector.text_tower import TextTower
from avlen_core.agent.perception.detector.weights import Weights
from avlen_core.onnx_sessions import cpu_session
from avlen_core.pretrained import DETECTOR
from avlen_core.types import Array

ImageTower = Callable[[Array], list[Array]]
"""From (SIDE, SIDE, 3) uint8 to the arguments of `Proposals.from_centres`."""
_GRAPHS_KEPT = 2
_LEAST_SHARE_TO_STRETCH = 0.6
"""Of the longer side. Stretched to a square, 16:9 gives fewer things and more false ones."""


class OwlViT:
    """Raises `ModelUnavailable`."""

    def __init__(self) -> None:
        folder = DETECTOR.path()
        try:
            self.text = TextTower(folder)
            # Damaged weights show now, even if all that is made of them is in the cache.
            Weights(folder).pair("layer_norm")
            on_gpu = torch.cuda.is_available()
            self._image = published_tower(folder, "cuda") if on_gpu else integer_tower(folder)
        # `tokenizers` raises a bare Exception.
        except Exception as error:
            raise DETECTOR.damaged(folder, error) from None

    def propose(self, colour: Array) -> Proposals:
        """For an (H, W, 3) uint8 picture."""
        picture = Image.fromarray(colour)
        shares = np.divide(picture.size, max(picture.size))
        if shares.min() > _LEAST_SHARE_TO_STRETCH:
            shares = np.ones(2)
        width, height = np.ceil(shares * SIDE).astype(int).tolist()
        square = Image.new("RGB", (SIDE, SIDE), "grey")
        square.paste(picture.resize((width, height), Image.Resampling.BICUBIC))
        centres, *rest = self._image(np.array(square))
        return Proposals.from_centres(centres / np.tile(shares, 2).astype("f4"), *rest)


def integer_tower(folder: Path) -> ImageTower:
    weights = Weights(folder)
    name = weights.fingerprint(image_graph.__file__)
    session = cpu_session(
        cached("detector", name, lambda: image_graph.image_graph(weights), _GRAPHS_KEPT)
    )
    return lambda picture: session.run(None, {"picture": picture})


def published_tower(folder: Path, device: str) -> ImageTower:
    # Importing transformers takes seconds, which a CPU need not pay.
    import transformers

    transformers.logging.disable_progress_bar()
    model = transformers.OwlViTForObjectDetection.from_pretrained(folder, use_safetensors=True)
    del model.owlvit.text_model
    head = model.to(device).eval().class_head  # type: ignore[arg-type]
    mean, deviation = (torch.from_numpy(x).to(device) for x in (MEAN, DEVIATION))

    @torch.no_grad()
    def run(picture: Array) -> list[Array]:
        # As bytes, the picture is a quarter as much to copy to a GPU.
        pixels = (torch.from_numpy(picture).to(device) / 255 - mean) / deviation
        grid = model.image_embedder(pixels.permute(2, 0, 1)[None])[0]
        features = grid.flatten(1, 2)
        outputs = (
            model.box_predictor(features, grid),
            torch.nn.functional.normalize(head.dense0(features), dim=2),
            head.logit_shift(features),
            head.elu(head.logit_scale(features)) + 1,
        )
        return [output[0].numpy(force=True) for output in outputs]

    return run
