"""OWL-ViT's text tower. It runs once for each name, so its weights stay on disk in between."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from tokenizers import Regex, Tokenizer, normalizers, pre_tokenizers
from tokenizers.models import BPE
from torch import Tensor
from torch.nn import functional

from avlen_core.agent.inference.onnx_cache import cached
from avlen_core.agent.perception.detector.weights import Weights
from avlen_core.types import Array

WIDTH = 512
MOST_TOKENS = 16
_HEADS, _LAYERS = 8, 12
_TOWER = "owlvit.text_model"
_START, _END = 49406, 49407
_WORD = r"'s|'t|'re|'ve|'m|'ll|'d|[\p{L}]+|[\p{N}]|[^\s\p{L}\p{N}]+"


class TextTower:
    def __init__(self, folder: Path) -> None:
        self._weights = Weights(folder)
        files = str(folder / "vocab.json"), str(folder / "merges.txt")
        self._tokenizer = tokenizer = Tokenizer(BPE.from_file(*files, end_of_word_suffix="</w>"))
        tokenizer.normalizer = normalizers.Sequence([normalizers.NFC(), normalizers.Lowercase()])
        words = pre_tokenizers.Split(Regex(_WORD), "removed", invert=True)
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
            [words, pre_tokenizers.ByteLevel(add_prefix_space=False)]
        )

    def tokens(self, text: str) -> list[int]:
        return [_START, *self._tokenizer.encode(text).ids, _END]

    def remembered(self, texts: Sequence[str]) -> Array:
        """Like a call, through the user's cache. It is for texts that every start needs."""
        name = self._weights.fingerprint(__file__, *texts)
        stored = cached("prompts", name, lambda: self(texts).tobytes())
        return np.frombuffer(stored, "f4").reshape(len(texts), WIDTH)

    @torch.no_grad()
    def __call__(self, texts: Sequence[str]) -> Array:
        """(texts, WIDTH) unit vectors, for texts of at most MOST_TOKENS."""
        tokens = [self.tokens(text) for text in texts]
        # Attention is causal, so what pads a text cannot change it.
        longest = max(map(len, tokens))
        padded = np.array([row + [0] * (longest - len(row)) for row in tokens])
        words = self._weights.rows(f"{_TOWER}.embeddings.token_embedding.weight", padded)
        places = self._weights[f"{_TOWER}.embeddings.position_embedding.weight"][:longest]
        hidden = torch.from_numpy(words + places)
        for number in range(_LAYERS):
            hidden = self._layer(f"{_TOWER}.encoder.layers.{number}", hidden)
        ends = hidden[range(len(tokens)), [len(row) - 1 for row in tokens]]
        projection = torch.from_numpy(self._weights["owlvit.text_projection.weight"])
        vectors = self._norm(f"{_TOWER}.final_layer_norm", ends) @ projection.T
        return functional.normalize(vectors).numpy()

    def _layer(self, name: str, hidden: Tensor) -> Tensor:
        rows = self._norm(f"{name}.layer_norm1", hidden)
        query, key, value = (
            self._linear(f"{name}.self_attn.{part}_proj", rows)
            .unflatten(2, (_HEADS, -1))
            .transpose(1, 2)
            for part in "qkv"
        )
        read = functional.scaled_dot_product_attention(query, key, value, is_causal=True)
        hidden += self._linear(f"{name}.self_attn.out_proj", read.transpose(1, 2).flatten(2))
        wide = self._linear(f"{name}.mlp.fc1", self._norm(f"{name}.layer_norm2", hidden))
        return hidden + self._linear(f"{name}.mlp.fc2", wide * torch.sigmoid(1.702 * wide))

    def _linear(self, name: str, rows: Tensor) -> Tensor:
        return functional.linear(rows, *map(torch.from_numpy, self._weights.pair(name)))

    def _norm(self, name: str, rows: Tensor) -> Tensor:
        weight, bias = map(torch.from_numpy, self._weights.pair(name))
        return functional.layer_norm(rows, (WIDTH,), weight, bias)
