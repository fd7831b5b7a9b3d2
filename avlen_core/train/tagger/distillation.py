"""Training the enhancer: YAMNet on a dry sound teaches YAMNet on that sound across a house."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import torch
from ai_edge_litert import schema_py_generated as schema
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from avlen_core.agent.perception.enhancer import Enhancer
from avlen_core.agent.perception.tagger_head import TaggerHead
from avlen_core.agent.perception.yamnet import Yamnet, constant
from avlen_core.train.tagger.examples import Examples
from avlen_core.types import Array

_BATCH = 16
_LEARNING_RATE = 2.5e-3
_SPECTROGRAM_WEIGHT = 2.0
"""Of the error in the spectrogram itself, which carries over best to other kinds of sound."""
_BALANCE, _FEW_EXAMPLES = 0.7, 50
"""Short of a full balance, which would repeat the few examples of the rarest sounds."""


class _StridedDepthwise(nn.Conv2d):
    """On a CPU, PyTorch's own gradient of this layer takes longer than all the other layers."""

    def forward(self, planes: Tensor) -> Tensor:
        with torch.no_grad():
            result = super().forward(planes)
        return _Spread.apply(planes, result, self.weight)


class _Spread(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, planes: Tensor, result: Tensor, weight: Tensor) -> Tensor:
        context.save_for_backward(planes, weight)
        return result

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        planes, weight = context.saved_tensors
        spread = torch.zeros_like(planes)
        spread[:, :, ::2, ::2] = gradients[0]
        back = functional.conv2d(spread, weight.flip(2, 3), padding=1, groups=len(weight))
        return back, None, None


class DifferentiableYamnet(nn.Module):
    """The file's convolutions in PyTorch, frozen, for gradients to pass through."""

    def __init__(self, file: Path) -> None:
        super().__init__()
        model = schema.ModelT.InitFromPackedBuf(file.read_bytes(), 0)
        self.layers = nn.Sequential()
        for operator in model.subgraphs[0].operators:
            options = operator.builtinOptions
            depthwise = isinstance(options, schema.DepthwiseConv2DOptionsT)
            if not depthwise and not isinstance(options, schema.Conv2DOptionsT):
                continue
            weight, bias = (torch.from_numpy(constant(model, k)) for k in operator.inputs[1:])
            weight = weight.permute(3, 0, 1, 2) if depthwise else weight.permute(0, 3, 1, 2)
            outputs, inputs, size, _ = weight.shape
            groups, stride = outputs if depthwise else 1, options.strideW
            kind = _StridedDepthwise if depthwise and stride > 1 else nn.Conv2d
            layer = kind(inputs * groups, outputs, size, stride, size // 2, groups=groups)
            layer.load_state_dict({"weight": weight.flip(2, 3), "bias": bias})
            self.layers.extend([layer, nn.ReLU6()])
        self.requires_grad_(False)

    def forward(self, patch: Tensor) -> Tensor:
        """(B, FEATURES) of (B, FRAMES, BANDS)."""
        # TensorFlow pads a strided layer at its far edges. In a mirror, that is what PyTorch does.
        first = self.layers[0](patch.flip(1, 2)[:, None])
        first = first.contiguous(memory_format=torch.channels_last)
        return self.layers[1:](first).float().mean((2, 3))


def balanced_shares(yamnet: Yamnet, examples: Examples) -> Array:
    """(N,) how often to draw each example: more if YAMNet is sure of it, and its sound is rare."""
    chances = TaggerHead(yamnet).odds(torch.from_numpy(examples.dry).float()).softmax(1).numpy()
    # Noise alone has no dry sound to be brought back to.
    sound, sureness = chances.argmax(axis=1), chances.max(axis=1) * (examples.sound != "")
    shares = sureness / (np.bincount(sound, sureness)[sound] + _FEW_EXAMPLES) ** _BALANCE
    return shares / shares.sum()


def train_enhancer(
    yamnet: Yamnet, student: DifferentiableYamnet, examples: Examples, steps: int, bfloat16: bool
) -> Enhancer:
    """It needs no labels, so it also learns the classes that have no recordings."""
    torch.manual_seed(0)
    enhancer, rng = Enhancer(), np.random.default_rng(0)
    kind = torch.bfloat16 if bfloat16 else torch.float32
    layout: dict[str, Any] = {"memory_format": torch.channels_last}
    enhancer, student = enhancer.to(**layout), student.to(kind, **layout)
    weights, biases = torch.from_numpy(yamnet.weights), torch.from_numpy(yamnet.biases)
    optimiser = torch.optim.AdamW(
        enhancer.parameters(), _LEARNING_RATE, weight_decay=0.05, fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _LEARNING_RATE, steps, pct_start=0.1)
    shares, mean = balanced_shares(yamnet, examples), 0.0
    progress = tqdm(rng.choice(len(shares), (steps, _BATCH), p=shares), "enhancer", mininterval=10)
    for step, batch in enumerate(progress):
        heard, source, dry = (
            torch.from_numpy(x[batch]).float()
            for x in (examples.heard, examples.source, examples.dry)
        )
        with torch.autocast("cpu", torch.bfloat16, bfloat16):
            enhanced = enhancer(heard)
        features = student(enhanced.to(kind))
        logits, wanted = (functional.linear(x, weights, biases) for x in (features, dry))
        # Softened, the scores also say which classes are near misses.
        classes = functional.kl_div(
            (logits / 1.5).log_softmax(1), (wanted / 1.5).softmax(1), reduction="batchmean"
        )
        loss = classes + (1 - functional.cosine_similarity(features, dry)).mean()
        loss = loss + _SPECTROGRAM_WEIGHT * functional.l1_loss(enhanced, source)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(enhancer.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        mean += (loss.item() - mean) / min(step + 1, 200)
        progress.set_postfix(loss=mean, refresh=False)
    return enhancer.eval()
