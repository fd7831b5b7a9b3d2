"""YAMNet, Google's tagger of AudioSet's 521 classes, opened at its spectrogram and its features."""

from __future__ import annotations

import os
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from avlen_core.types import Array

FRAMES, BANDS, FEATURES = 96, 64, 1024
_WINDOW, _HOP, _FFT = 400, 160, 512
_HANN = (np.sin(np.pi * np.arange(_WINDOW) / _WINDOW) ** 2).astype("f4")
# YAMNet takes a faint sound for silence. It named the training clips best at about this level.
_LOUDEST_FRAME = 1.7
_KINDS = {
    schema.TensorType.FLOAT32: "f4",
    schema.TensorType.INT32: "i4",
    schema.TensorType.INT8: "i1",
}
# Places in the file's graph, which its checksum pins.
_MEL_WEIGHTS, _PATCH, _FEATURES, _CLASS_WEIGHTS, _CLASS_BIASES = 22, 27, 115, 116, 117


class Yamnet:
    """The file takes samples and gives scores in steps of 1/256, which lose every faint class.

    So its graph is cut down to the convolutions, and both ends are worked out here in float32.
    """

    def __init__(self, file: Path) -> None:
        with zipfile.ZipFile(file) as metadata:
            self.labels = metadata.read("yamnet_label_list.txt").decode().splitlines()
        model = schema.ModelT.InitFromPackedBuf(file.read_bytes(), 0)
        [graph] = model.subgraphs
        self._mel = constant(model, _MEL_WEIGHTS).T.copy()
        self.weights = constant(model, _CLASS_WEIGHTS)
        """(521, FEATURES) of the last layer, whose sigmoid gives the scores."""
        self.biases = constant(model, _CLASS_BIASES)
        made = [operator.outputs[0] for operator in graph.operators]
        graph.operators = graph.operators[made.index(_PATCH) + 1 : made.index(_FEATURES) + 1]
        graph.inputs, graph.outputs = [_PATCH], [_FEATURES]
        builder = flatbuffers.Builder(file.stat().st_size)
        builder.Finish(model.Pack(builder), b"TFL3")
        self._interpreter = Interpreter(model_content=bytes(builder.Output()), num_threads=1)
        with _without_stderr():
            self._interpreter.allocate_tensors()
        self._step, self._zero = self._interpreter.get_output_details()[0]["quantization"]
        self._lock = threading.Lock()

    def patch(self, second: Array) -> Array:
        """(FRAMES, BANDS) log-mel spectrogram of 16000 samples, the same at any level."""
        frames = sliding_window_view(second - second.mean(), _WINDOW)[_HOP::_HOP][:FRAMES]
        mel = np.abs(fft.rfft(frames * _HANN, _FFT)) @ self._mel
        loudest = np.sqrt(np.square(mel, dtype="f8").mean(axis=1).max())
        return np.log(mel * (_LOUDEST_FRAME / (loudest + 1e-12)) + 0.001).astype("f4")

    def features(self, patch: Array) -> Array:
        """(FEATURES,) of the last hidden layer."""
        with self._lock:
            self._interpreter.set_tensor(_PATCH, patch[None])
            self._interpreter.invoke()
            steps = self._interpreter.get_tensor(_FEATURES).ravel()
        return (steps.astype("f4") - self._zero) * np.float32(self._step)


@contextmanager
def _without_stderr() -> Iterator[None]:
    """LiteRT announces its delegate from C++, and has no setting to stop that."""
    saved = os.dup(2)
    try:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


def constant(model: schema.ModelT, index: int) -> Array:
    """A tensor of weights, in float32."""
    tensor = model.subgraphs[0].tensors[index]
    values = np.frombuffer(model.buffers[tensor.buffer].data, _KINDS[tensor.type])
    values = values.reshape(tensor.shape).astype("f4")
    if tensor.type == schema.TensorType.FLOAT32:
        return values
    shape = [1] * values.ndim
    shape[min(tensor.quantization.quantizedDimension, values.ndim - 1)] = -1
    return values * tensor.quantization.scale.reshape(shape)
