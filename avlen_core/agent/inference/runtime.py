"""The ways to run a network on arrays: by PyTorch, or as a graph in ONNX Runtime."""

from __future__ import annotations

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor, nn

from avlen_core.agent.inference.onnx_cache import graph_of
from avlen_core.agent.inference.tensors import device_of, stacked
from avlen_core.onnx_sessions import cpu_session
from avlen_core.types import Array

Runner = Callable[[nn.Module, Mapping[str, Array]], list[Array]]
"""Gives the outputs of a network's `infer`, for batches of its arguments by name."""
Row = tuple[Array, ...]


@torch.no_grad()
def run_plain(network: Any, batch: Mapping[str, Array], method: str = "infer") -> list[Array]:
    device = device_of(network)
    tensors = {name: torch.from_numpy(array).to(device) for name, array in batch.items()}
    return [output.numpy(force=True) for output in getattr(network, method)(**tensors)]


def run_tuned(network: nn.Module, batch: Mapping[str, Array]) -> list[Array]:
    """For an agent, where PyTorch's overhead for each call outweighs the arithmetic.

    Rows run one at a time, so that not even the rounding of a result depends on its batch.
    """
    size = len(next(iter(batch.values())))
    rows = [{name: array[k] for name, array in batch.items()} for k in range(size)]
    return [np.array(column) for column in zip(*_run_each(network, rows), strict=True)]


def run_frozen(
    network: nn.Module, batch: Mapping[str, Array], method: str = "infer"
) -> list[Array]:
    """For batches of any size, on one core. Each change of the weights costs a new graph."""
    return _graph_runner(network, batch, any_size=True, method=method)(batch)


def run_rows(run: Runner, network: nn.Module, rows: Iterable[Mapping[str, Array]]) -> list[Row]:
    """The outputs for each row of arguments. Neither has a batch axis."""
    if run is run_tuned:
        # It would only take the batch apart again.
        return _run_each(network, rows)
    return list(zip(*run(network, stacked(list(rows))), strict=True))


def runner(tuned: bool) -> Runner:
    return run_tuned if tuned else run_plain


def _run_each(network: nn.Module, rows: Iterable[Mapping[str, Array]]) -> list[Row]:
    """A row that is made only now is still in the CPU's cache when it runs."""
    run, outputs = None, []
    for row in rows:
        batch = {name: array[None] for name, array in row.items()}
        run = run or _graph_runner(network, batch, any_size=False)
        outputs.append(tuple(output[0] for output in run(batch)))
    return outputs


def _graph_runner(
    network: nn.Module, batch: Mapping[str, Array], any_size: bool, method: str = "infer"
) -> Callable[[Mapping[str, Array]], list[Array]]:
    graphs = _graphs[any_size, method]
    graph = graphs.get(network)
    if graph is None or graph.edits != _edits(graph.weights):
        weights = [*network.parameters(), *network.buffers()]
        session = _session(network, batch, any_size, method)
        graph = graphs[network] = _Graph(session, weights, _edits(weights))
    if graph.session is None:
        return partial(run_plain, network, method=method)
    return partial(_run_session, graph.session)


def _run_session(session: Any, batch: Mapping[str, Array]) -> list[Array]:
    inputs = {name: np.ascontiguousarray(array) for name, array in batch.items()}
    outputs: list[Array] = session.run(None, inputs)
    return outputs


class _Graph(NamedTuple):
    session: Any
    weights: list[Tensor]
    edits: int
    """A graph holds a copy of the weights, so it is made anew once they have changed."""


_graphs = defaultdict[tuple[bool, str], WeakKeyDictionary[nn.Module, _Graph]](WeakKeyDictionary)


def _edits(weights: list[Tensor]) -> int:
    return sum([tensor._version for tensor in weights])


def _session(network: nn.Module, batch: Mapping[str, Array], any_size: bool, method: str) -> Any:
    """None where PyTorch has to run the network."""
    if device_of(network).type != "cpu":
        return None
    try:
        return cpu_session(graph_of(network, batch, any_size, method))
    except Exception as error:
        # PyTorch means to retire this exporter. That must cost a robot speed, and nothing else.
        cause = str(error).partition("\n")[0]
        warnings.warn(f"{type(network).__name__} runs slowly, in PyTorch: {cause}", stacklevel=1)
        return None
