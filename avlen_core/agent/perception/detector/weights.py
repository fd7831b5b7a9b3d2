"""OWL-ViT's file of weights, read one tensor at a time so that its 613 MB are never in memory."""

from __future__ import annotations

import hashlib
from pathlib import Path

import numpy as np
from safetensors import safe_open

from avlen_core.types import Array


class Weights:
    def __init__(self, folder: Path) -> None:
        self._file = folder / "model.safetensors"

    def __getitem__(self, name: str) -> Array:
        # Opened anew each time, as the pages of a mapped file count as memory until it is closed.
        with safe_open(self._file, "numpy") as tensors:
            tensor: Array = tensors.get_tensor(name)
        return tensor

    def rows(self, name: str, indices: Array) -> Array:
        """`self[name][indices]`, without reading the other rows."""
        wanted, order = np.unique(indices, return_inverse=True)
        with safe_open(self._file, "numpy") as tensors:
            table = tensors.get_slice(name)
            found = np.concatenate([table[row : row + 1] for row in wanted.tolist()])
        return found[order.reshape(indices.shape)]

    def pair(self, name: str) -> tuple[Array, Array]:
        """A layer's weight and bias."""
        return self[f"{name}.weight"], self[f"{name}.bias"]

    def fingerprint(self, code: str, *more: str) -> str:
        """A name in the cache, for what the source file `code` makes of these weights."""
        facts = self._file.stat()
        digest = hashlib.sha256(repr((facts.st_size, facts.st_mtime_ns, more)).encode())
        digest.update(Path(code).read_bytes())
        return digest.hexdigest()[:32]
