"""`nn.MultiheadAttention` in two steps, so that keys can be reused and graphs take any length."""

from __future__ import annotations

from enum import IntEnum

from torch import Tensor, nn
from torch.nn import functional


class Part(IntEnum):
    QUERY = 0
    KEY = 1
    VALUE = 2


def heads(attention: nn.MultiheadAttention, rows: Tensor, part: Part) -> Tensor:
    """The (B, heads, N, width / heads) projection of (B, N, width) rows."""
    weight, bias = (x.chunk(3)[part] for x in (attention.in_proj_weight, attention.in_proj_bias))
    projected = functional.linear(rows, weight, bias)
    return projected.unflatten(2, (attention.num_heads, -1)).transpose(1, 2)


def attend_to_heads(
    attention: nn.MultiheadAttention,
    rows: Tensor,
    keys: Tensor,
    values: Tensor,
    ignored: Tensor | None = None,
) -> Tensor:
    """The output for (B, Q, width) rows. `ignored` is a (B, N) mask of the keys."""
    queries = heads(attention, rows, Part.QUERY)
    mask = None if ignored is None else ~ignored[:, None, None]
    read = functional.scaled_dot_product_attention(queries, keys, values, mask)
    return attention.out_proj(read.transpose(1, 2).flatten(2))
