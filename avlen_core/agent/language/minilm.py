"""The default text encoder, run without `transformers`.

Importing that library's models costs a robot 3 s and 200 MB at every start.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from avlen_core.agent.inference.runtime import run_frozen

_Weights = Mapping[str, Tensor]


class MiniLM:
    """A BERT in Hugging Face's layout. It gives (tokens, width) features of each text."""

    def __init__(self, folder: Path, device: torch.device) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        if (config["model_type"], config["hidden_act"]) != ("bert", "gelu"):
            raise ValueError("it is no BERT")
        self._device, weights = device, load_file(folder / "model.safetensors", str(device))
        self._embeddings = _under("embeddings.", weights)
        numbers = range(config["num_hidden_layers"])
        self._layers = [_under(f"encoder.layer.{number}.", weights) for number in numbers]
        self._layer = _Layer(
            config["hidden_size"], config["num_attention_heads"], config["layer_norm_eps"]
        )
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_padding()
        self._tokenizer.enable_truncation(config["max_position_embeddings"])

    @torch.no_grad()
    def __call__(self, texts: Sequence[str]) -> list[Tensor]:
        encoded = self._tokenizer.encode_batch(list(texts))
        words = torch.tensor([text.ids for text in encoded], device=self._device)
        word, kind, place = (
            self._embeddings[f"{name}_embeddings.weight"]
            for name in ("word", "token_type", "position")
        )
        hidden = word[words] + kind[0] + place[: words.shape[1]]
        hidden = self._layer.norm(hidden, self._embeddings, "LayerNorm")
        if len(texts) == 1 and self._device.type == "cpu":
            return [self._in_onnx_runtime(hidden[0])]
        filled = torch.tensor([text.attention_mask for text in encoded], device=self._device) > 0
        for weights in self._layers:
            hidden = self._layer(hidden, weights, filled[:, None, None])
        return [row[:count] for row, count in zip(hidden.float(), filled.sum(1), strict=True)]

    def _in_onnx_runtime(self, tokens: Tensor) -> Tensor:
        """For a few tokens, PyTorch spends longer on repacking the weights than on using them."""
        hidden = tokens.numpy()
        for weights in self._layers:
            arrays = {name: tensor.numpy() for name, tensor in weights.items()}
            [hidden] = run_frozen(self._layer, {"hidden": hidden, **arrays})
        return torch.from_numpy(hidden)


def _under(prefix: str, weights: _Weights) -> _Weights:
    return {name.removeprefix(prefix): x for name, x in weights.items() if name.startswith(prefix)}


def _pair(weights: _Weights, name: str) -> tuple[Tensor, Tensor]:
    return weights[f"{name}.weight"], weights[f"{name}.bias"]


def _weight_first(rows: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """`linear` for (1, tokens, width). ONNX Runtime repacks only the second factor of a product."""
    return (weight @ rows[0].T).T[None] + bias


class _Layer(nn.Module):
    """It takes its weights as inputs, so that one small graph serves all layers and copies none."""

    def __init__(self, width: int, heads: int, epsilon: float) -> None:
        super().__init__()
        self._width, self._heads, self._epsilon = width, heads, epsilon

    def extra_repr(self) -> str:
        return f"{self._width}, {self._heads}, {self._epsilon}"

    def forward(
        self,
        hidden: Tensor,
        weights: _Weights,
        attended: Tensor | None = None,
        product: Callable[[Tensor, Tensor, Tensor], Tensor] = functional.linear,
    ) -> Tensor:
        """(B, tokens, width) to the same."""

        def linear(rows: Tensor, name: str) -> Tensor:
            return product(rows, *_pair(weights, name))

        query, key, value = (
            linear(hidden, f"attention.self.{part}").unflatten(2, (self._heads, -1)).transpose(1, 2)
            for part in ("query", "key", "value")
        )
        read = functional.scaled_dot_product_attention(query, key, value, attended)
        hidden = hidden + linear(read.transpose(1, 2).flatten(2), "attention.output.dense")
        hidden = self.norm(hidden, weights, "attention.output.LayerNorm")
        wide = functional.gelu(linear(hidden, "intermediate.dense"))
        return self.norm(hidden + linear(wide, "output.dense"), weights, "output.LayerNorm")

    def infer(self, hidden: Tensor, **weights: Tensor) -> tuple[Tensor]:
        """`forward` for one text's (tokens, width)."""
        return (self(hidden[None], weights, product=_weight_first)[0],)

    def norm(self, rows: Tensor, weights: _Weights, name: str) -> Tensor:
        return functional.layer_norm(rows, [self._width], *_pair(weights, name), self._epsilon)
