"""The two ways to run a network on arrays: by PyTorch, or as a graph in ONNX Runtime."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor, nn

from avlen_core.agent.inference.onnx_cache import graph_of
from avlen_core.agent.inference.tensors import device_of
from avlen_core.types import Array

Runner = Callable[[nn.Module, Mapping[str, Array]], list[Array]]
"""Gives the outputs of a network's `infer`, for batches of its arguments by name."""


@torch.no_grad()
def run_plain(network: Any, batch: Mapping[str, Array]) -> list[Array]:
    device = device_of(network)
    tensors = {name: torch.from_numpy(array).to(device) for name, array in batch.items()}
    return [output.numpy(force=True) for output in network.infer(**tensors)]


def run_tuned(network: nn.Module, batch: Mapping[str, Array]) -> list[Array]:
    """For batches of one, where PyTorch's overhead for each call outweighs the arithmetic."""
    graph = _graphs.get(network)
    if graph is None or graph.edits != _edits(graph.weights):
        weights = [*network.parameters(), *network.buffers()]
        graph = _graphs[network] = _Graph(_session(network, batch), weights, _edits(weights))
    if graph.session is None:
        return run_plain(network, batch)
    inputs = {name: np.ascontiguousarray(array) for name, array in batch.items()}
    outputs: list[Array] = graph.session.run(None, inputs)
    return outputs


def runner(tuned: bool) -> Runner:
    return run_tuned if tuned else run_plain


def cpu_session(graph: bytes) -> Any:
    """An ONNX Runtime session on one core."""
    # Its official builds report to their maker, unless this is set before they load.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


class _Graph(NamedTuple):
    session: Any
    weights: list[Tensor]
    edits: int
    """A graph holds a copy of the weights, so it is made anew once they have changed."""


_graphs: WeakKeyDictionary[nn.Module, _Graph] = WeakKeyDictionary()


def _edits(weights: list[Tensor]) -> int:
    return sum([tensor._version for tensor in weights])


def _session(network: nn.Module, batch: Mapping[str, Array]) -> Any:
    """None where PyTorch has to run the network."""
    if device_of(network).type != "cpu":
        return None
    try:
        return cpu_session(graph_of(network, batch))
    except Exception as error:
        # PyTorch means to retire this exporter. That must cost a robot speed, and nothing else.
        cause = str(error).partition("\n")[0]
        warnings.warn(f"{type(network).__name__} runs slowly, in PyTorch: {cause}", stacklevel=1)
        return None
