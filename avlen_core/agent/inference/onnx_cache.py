"""Networks as ONNX graphs, kept in the user's cache, as making them takes over a second."""

from __future__ import annotations

import hashlib
import io
import os
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

import avlen_core
from avlen_core.files import cache_folder
from avlen_core.types import Array

_KEPT = 40
_DIGEST_BYTES = 32


def graph_of(
    network: nn.Module, batch: Mapping[str, Array], any_size: bool = False, method: str = "infer"
) -> bytes:
    """The network's `method`, with its weights, for batches of this shape or of `any_size`."""
    call = _Call(network, method, list(batch))
    name = _fingerprint(call, batch, any_size)
    return cached("graphs", name, lambda: _traced(call, batch, any_size))


def cached(folder: str, name: str, make: Callable[[], bytes], kept: int = _KEPT) -> bytes:
    """What `make` gives. The `folder` of the user's cache holds the `kept` that were used last."""
    path = cache_folder() / folder / name
    # A file starts with its checksum, so one that is damaged, or half written, is passed over.
    with suppress(OSError):
        stored = path.read_bytes()
        if hashlib.sha256(content := stored[_DIGEST_BYTES:]).digest() == stored[:_DIGEST_BYTES]:
            os.utime(path)
            return content
    content = make()
    # A robot's disk may be read-only.
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(hashlib.sha256(content).digest() + content)
        for oldest in sorted(path.parent.iterdir(), key=os.path.getmtime)[:-kept]:
            oldest.unlink()
    return content


def source_files() -> list[Path]:
    """All that a network's code or constants can come from. A change to any makes graphs anew."""
    core = Path(avlen_core.__file__).parent
    return sorted(
        file for glob in ("*.py", "agent/**/*.py", "audio/**/*.py") for file in core.glob(glob)
    )


def _fingerprint(call: _Call, batch: Mapping[str, Array], any_size: bool) -> str:
    shapes = [(name, any_size or len(x), x.shape[1:], x.dtype.str) for name, x in batch.items()]
    what = f"{torch.__version__} {call} {call.method} {call.training} {shapes}"
    digest = hashlib.sha256(what.encode())
    digest.update(_source())
    for tensor in call.state_dict().values():
        digest.update(tensor.numpy().tobytes())
    return digest.hexdigest()[:32]


@cache
def _source() -> bytes:
    return b"".join(file.read_bytes() for file in source_files())


class _Call(nn.Module):
    def __init__(self, network: nn.Module, method: str, names: list[str]) -> None:
        super().__init__()
        self.network, self.method, self._names = network, method, names
        self.training = network.training

    def forward(self, *tensors: Tensor) -> Any:
        return getattr(self.network, self.method)(**dict(zip(self._names, tensors, strict=True)))


@torch.no_grad()
def _traced(call: _Call, batch: Mapping[str, Array], any_size: bool) -> bytes:
    """By the exporter that traces, as the one that compiles takes seconds for each network."""
    file: Any = io.BytesIO()
    names, example = list(batch), tuple(map(torch.from_numpy, batch.values()))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            call,
            example,
            file,
            input_names=names,
            dynamic_axes={name: {0: f"rows of {name}"} for name in names if any_size},
            opset_version=17,
            dynamo=False,
        )
    return bytes(file.getvalue())
