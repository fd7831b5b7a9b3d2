"""Moving arrays to wherever a network is."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from avlen_core.types import Array


def device_of(network: nn.Module) -> torch.device:
    """The CPU, for one that has no weights of its own."""
    return next((x.device for x in network.parameters()), torch.device("cpu"))


def full_precision(tensor: Tensor) -> AbstractContextManager[Any]:
    """Leave bfloat16 training for a part that needs float32."""
    return torch.autocast(tensor.device.type, enabled=False)


def stacked(rows: Sequence[Mapping[str, Array]]) -> dict[str, Array]:
    """Rows of named arrays, as a batch."""
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def batch_for(network: nn.Module, rows: Sequence[Mapping[str, Array]]) -> dict[str, Tensor]:
    """Stack rows of named arrays into a batch on the network's device."""
    device = device_of(network)
    return {name: torch.from_numpy(array).to(device) for name, array in stacked(rows).items()}
