"""OWL-ViT's image tower and heads (Minderer et al. 2022), as an ONNX graph in 8-bit integers.

The graph is written straight from the weights. Exporting the float model and then quantising it
would hold several copies of it in memory.

A few channels of the tower are far larger than the rest, and would take up all of a byte's range.
So its residual stream is rotated, which spreads them over all channels and changes no result
(QuaRot, Ashkboos et al. 2024). The rotation folds into the weights.
"""

from __future__ import annotations

from functools import cache
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from scipy.fft import dct

from avlen_core.agent.perception.detector.weights import Weights
from avlen_core.types import Array

SIDE = 768
MEAN = np.array([0.48145466, 0.4578275, 0.40821073], "f4")
DEVIATION = np.array([0.26862954, 0.26130258, 0.27577711], "f4")
_PATCH, _WIDTH, _HEADS, _LAYERS = 32, 768, 12, 12
_GRID = SIDE // _PATCH
_TOWER = "owlvit.vision_model"
_CONTRIB = "com.microsoft"
# x86 without VNNI adds two products of a byte and a weight in 16 bits, which saturate above this.
LARGEST_WEIGHT = 64
# The tokens share a zero point, so one with a low peak would stretch the range below 0 for all.
_LEAST_PEAK = np.float32(3)


def image_graph(weights: Weights) -> bytes:
    """From (SIDE, SIDE, 3) uint8 to the fields of `Proposals`, with each box as centre and size."""
    graph = _Graph(weights)
    hidden = graph.op("MatMul", _embedded(graph, "picture"), _rotation(_WIDTH))
    for number in range(_LAYERS):
        name = f"{_TOWER}.encoder.layers.{number}"
        hidden = graph.op("Add", hidden, _attention(graph, name, hidden))
        hidden = graph.op("Add", hidden, _feed_forward(graph, name, hidden))
    hidden = graph.op("MatMul", graph.op("Squeeze", hidden, np.array([0])), _rotation(_WIDTH).T)
    hidden = graph.norm(f"{_TOWER}.post_layernorm", hidden)
    whole = graph.op("Gather", hidden, np.array([0]))
    patches = graph.op("Mul", graph.op("Gather", hidden, np.arange(1, _GRID**2 + 1)), whole)
    return graph.serialised(_heads(graph, graph.norm("layer_norm", patches)))


class _Graph:
    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        picture = helper.make_tensor_value_info("picture", TensorProto.UINT8, (SIDE, SIDE, 3))
        self._model = helper.make_model(
            helper.make_graph([], "owlvit", [picture], []),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)],
            ir_version=8,
        )

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node, whose inputs are other nodes' outputs or arrays, and name its output."""
        nodes, names = self._model.graph.node, [self._named(value) for value in inputs]
        nodes.append(helper.make_node(kind, names, [output := f"n{len(nodes)}"], **attributes))
        return output

    def norm(self, name: str, rows: str) -> str:
        return self.op("LayerNormalization", rows, *self.weights.pair(name))

    def linear(self, rows: str, weight: Array, bias: Array) -> str:
        return self.op("Add", self.op("MatMul", rows, weight.T), bias)

    def integer_linear(self, rows: str, weight: Array, bias: Array | str = "") -> str:
        """Each output channel has a scale of its own, and `rows` share one."""
        scale = np.abs(weight).max(axis=1).clip(1e-12) / LARGEST_WEIGHT
        integers = np.round(weight.T / scale).astype("i1")
        return self.op("DynamicQuantizeMatMul", rows, integers, scale, "", bias, domain=_CONTRIB)

    def serialised(self, outputs: list[str]) -> bytes:
        self._model.graph.output.extend(
            helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs
        )
        return bytes(self._model.SerializeToString())

    def _named(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        constants = self._model.graph.initializer
        constants.append(numpy_helper.from_array(np.asarray(value), name := f"c{len(constants)}"))
        return name


@cache
def _rotation(size: int) -> Array:
    """A dense orthogonal matrix that keeps the mean, so that it commutes with a bare layer norm."""
    cosines = dct(np.eye(size), norm="ortho")
    signs = np.r_[1, np.random.default_rng(0).choice([-1, 1], size - 1)]
    return ((cosines * signs) @ cosines.T).astype("f4")


def _embedded(graph: _Graph, picture: str) -> str:
    """(1, 1 + patches, width): the class token, then each patch."""
    kernel, token, places = (
        graph.weights[f"{_TOWER}.embeddings.{name}"]
        for name in ("patch_embedding.weight", "class_embedding", "position_embedding.weight")
    )
    # Patches do not overlap, so the convolution is a product. The normalisation folds into it.
    kernel = kernel.transpose(0, 2, 3, 1) / DEVIATION
    weight, bias = kernel.reshape(_WIDTH, -1) / 255, -(kernel * MEAN).sum(axis=(1, 2, 3))
    tiles = graph.op("Reshape", picture, np.array([_GRID, _PATCH, _GRID, 3 * _PATCH]))
    tiles = graph.op("Transpose", tiles, perm=[0, 2, 1, 3])
    tiles = graph.op("Reshape", tiles, np.array([1, _GRID**2, -1]))
    patches = graph.linear(graph.op("Cast", tiles, to=TensorProto.FLOAT), weight, bias)
    tokens = graph.op("Concat", token[None, None], patches, axis=1)
    return graph.norm(f"{_TOWER}.pre_layernorm", graph.op("Add", tokens, places))


def _reading(weights: Weights, norm: str, linear: str) -> tuple[Array, Array]:
    """A layer that follows a norm, made to read the rotated stream after a bare norm."""
    (gain, shift), (weight, bias) = weights.pair(norm), weights.pair(linear)
    return (weight * gain) @ _rotation(_WIDTH), bias + weight @ shift


def _writing(weights: Weights, linear: str) -> tuple[Array, Array]:
    """A layer made to add to the rotated stream."""
    weight, bias = weights.pair(linear)
    return _rotation(_WIDTH).T @ weight, bias @ _rotation(_WIDTH)


def _attention(graph: _Graph, name: str, hidden: str) -> str:
    query, key, (value, value_bias) = (
        _reading(graph.weights, f"{name}.layer_norm1", f"{name}.self_attn.{part}_proj")
        for part in "qkv"
    )
    out, out_bias = _writing(graph.weights, f"{name}.self_attn.out_proj")
    # Each head's values are rotated too. Its attention sums to 1, so their bias can come after.
    heads = np.kron(np.eye(_HEADS, dtype="f4"), _rotation(_WIDTH // _HEADS))
    rows = graph.op("LayerNormalization", hidden, np.ones(_WIDTH, "f4"))
    parts = [graph.integer_linear(rows, *part) for part in (query, key, (heads.T @ value,))]
    read = graph.op("MultiHeadAttention", *parts, num_heads=_HEADS, domain=_CONTRIB)
    return graph.integer_linear(read, out @ heads, out_bias + out @ value_bias)


def _feed_forward(graph: _Graph, name: str, hidden: str) -> str:
    up = _reading(graph.weights, f"{name}.layer_norm2", f"{name}.mlp.fc1")
    weight, bias = _writing(graph.weights, f"{name}.mlp.fc2")
    rows = graph.op("LayerNormalization", hidden, np.ones(_WIDTH, "f4"))
    wide = graph.op("QuickGelu", graph.integer_linear(rows, *up), domain=_CONTRIB)
    # No rotation passes the activation, so here each token is brought to a range of its own.
    peak = graph.op("Max", graph.op("ReduceMax", wide, axes=[-1]), _LEAST_PEAK)
    narrow = graph.integer_linear(graph.op("Div", wide, peak), weight)
    return graph.op("Add", graph.op("Mul", narrow, peak), bias)


def _heads(graph: _Graph, features: str) -> list[str]:
    def dense(name: str, rows: str) -> str:
        return graph.linear(rows, *graph.weights.pair(name))

    boxes = features
    for name in ("box_head.dense0", "box_head.dense1"):
        boxes = graph.op("Gelu", dense(name, boxes), domain=_CONTRIB)
    boxes = graph.op("Sigmoid", graph.op("Add", dense("box_head.dense2", boxes), _box_bias()))
    embeddings = graph.op("LpNormalization", dense("class_head.dense0", features))
    scale = graph.op("Elu", dense("class_head.logit_scale", features))
    shift = dense("class_head.logit_shift", features)
    return [boxes, embeddings, shift, graph.op("Add", scale, np.float32(1))]


def _box_bias() -> Array:
    """(patches, 4) logits of a box of one patch, at each patch's far corner."""
    rows, columns = np.mgrid[1 : _GRID + 1, 1 : _GRID + 1].reshape(2, -1)
    boxes = np.stack(np.broadcast_arrays(columns, rows, 1, 1), axis=1) / _GRID
    return (np.log(boxes + 1e-4) - np.log1p(1e-4 - boxes)).astype("f4")
