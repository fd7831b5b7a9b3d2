"""The default text encoder, run without `transformers`.

Importing that library's models costs a robot 3 s and 200 MB at every start.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional


class MiniLM:
    """A BERT in Hugging Face's layout. It gives (tokens, width) features of each text."""

    def __init__(self, folder: Path, device: torch.device) -> None:
        self._config = config = json.loads((folder / "config.json").read_bytes())
        if (config["model_type"], config["hidden_act"]) != ("bert", "gelu"):
            raise ValueError("it is no BERT")
        self._device, self._weights = device, load_file(folder / "model.safetensors", str(device))
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_padding()
        self._tokenizer.enable_truncation(config["max_position_embeddings"])

    @torch.no_grad()
    def __call__(self, texts: Sequence[str]) -> list[Tensor]:
        encoded = self._tokenizer.encode_batch(list(texts))
        words = torch.tensor([text.ids for text in encoded], device=self._device)
        filled = torch.tensor([text.attention_mask for text in encoded], device=self._device) > 0
        word, kind, place = (
            self._weights[f"embeddings.{name}_embeddings.weight"]
            for name in ("word", "token_type", "position")
        )
        hidden = self._norm("embeddings", word[words] + kind[0] + place[: words.shape[1]])
        for number in range(self._config["num_hidden_layers"]):
            hidden = self._layer(f"encoder.layer.{number}", hidden, filled)
        return [row[:count] for row, count in zip(hidden.float(), filled.sum(1), strict=True)]

    def _layer(self, name: str, hidden: Tensor, filled: Tensor) -> Tensor:
        heads = self._config["num_attention_heads"]
        query, key, value = (
            self._linear(f"{name}.attention.self.{part}", hidden)
            .unflatten(2, (heads, -1))
            .transpose(1, 2)
            for part in ("query", "key", "value")
        )
        read = functional.scaled_dot_product_attention(query, key, value, filled[:, None, None])
        hidden = self._added(f"{name}.attention.output", read.transpose(1, 2).flatten(2), hidden)
        wide = functional.gelu(self._linear(f"{name}.intermediate.dense", hidden))
        return self._added(f"{name}.output", wide, hidden)

    def _added(self, name: str, change: Tensor, hidden: Tensor) -> Tensor:
        return self._norm(name, self._linear(f"{name}.dense", change) + hidden)

    def _linear(self, name: str, rows: Tensor) -> Tensor:
        return functional.linear(rows, *self._pair(name))

    def _norm(self, name: str, rows: Tensor) -> Tensor:
        weight, bias = self._pair(f"{name}.LayerNorm")
        return functional.layer_norm(
            rows, weight.shape, weight, bias, self._config["layer_norm_eps"]
        )

    def _pair(self, name: str) -> tuple[Tensor, Tensor]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
